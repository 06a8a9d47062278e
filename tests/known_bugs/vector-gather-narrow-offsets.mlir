// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 2027
// input: [false, true] : memref<2xi1>
// input: 1 : index
// input: [true, false] : vector<2xi1>
// input: [false, true] : vector<2xi1>
// expected: [true, false] : vector<2xi1>
// actual: undefined behaviour
// note: the first wrong step is by the pattern FoldContiguousGather
//
// before: func.func @f(%arg0: memref<2xi1>, %arg1: index, %arg2: vector<2xi1>, %arg3: vector<2xi1>) -> vector<2xi1> {
// before:   %cst = arith.constant dense<[false, true]> : vector<2xi1>
// before:   %0 = vector.gather %arg0[%arg1] [%cst], %arg3, %arg2 : memref<2xi1>, vector<2xi1>, vector<2xi1>, vector<2xi1> into vector<2xi1>
// before:   return %0 : vector<2xi1>
// before: }
//
// after: func.func @f(%arg0: memref<2xi1>, %arg1: index, %arg2: vector<2xi1>, %arg3: vector<2xi1>) -> vector<2xi1> {
// after:   %0 = vector.maskedload %arg0[%arg1], %arg3, %arg2 : memref<2xi1>, vector<2xi1>, vector<2xi1> into vector<2xi1>
// after:   return %0 : vector<2xi1>
// after: }
//
// after-generic: "func.func"() <{function_type = (memref<2xi1>, index, vector<2xi1>, vector<2xi1>) -> vector<2xi1>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: memref<2xi1>, %arg1: index, %arg2: vector<2xi1>, %arg3: vector<2xi1>):
// after-generic:   %0 = "vector.maskedload"(%arg0, %arg1, %arg3, %arg2) : (memref<2xi1>, index, vector<2xi1>, vector<2xi1>) -> vector<2xi1>
// after-generic:   "func.return"(%0) : (vector<2xi1>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: memref<2xi1>, %arg1: index, %arg2: vector<2xi1>, %arg3: vector<2xi1>):
  %0 = "arith.constant"() {value = dense<[false, true]> : vector<2xi1>} : () -> vector<2xi1>
  %1 = "vector.gather"(%arg0, %arg1, %0, %arg3, %arg2) : (memref<2xi1>, index, vector<2xi1>, vector<2xi1>, vector<2xi1>) -> vector<2xi1>
  "func.return"(%1) : (vector<2xi1>) -> ()
}) {function_type = (memref<2xi1>, index, vector<2xi1>, vector<2xi1>) -> vector<2xi1>, sym_name = "f"} : () -> ()
