// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-vector-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-vector-to-llvm
// release: 22
// seed: 1
// input: 1000000000000 : index
// expected: true : vector<i1>
// actual: false : vector<i1>
// detail: lane [] of result 0 is true in the input and false in the output
//
// before: func.func @f(%arg0: index) -> vector<i1> {
// before:   %0 = vector.create_mask %arg0 : vector<i1>
// before:   return %0 : vector<i1>
// before: }
//
// after: func.func @f(%arg0: index) -> vector<i1> {
// after:   %cst = arith.constant dense<0> : vector<i32>
// after:   %0 = arith.index_cast %arg0 : index to i32
// after:   %1 = llvm.mlir.poison : vector<1xi32>
// after:   %2 = llvm.mlir.constant(0 : i32) : i32
// after:   %3 = llvm.insertelement %0, %1[%2 : i32] : vector<1xi32>
// after:   %4 = builtin.unrealized_conversion_cast %3 : vector<1xi32> to vector<i32>
// after:   %5 = arith.cmpi sgt, %4, %cst : vector<i32>
// after:   return %5 : vector<i1>
// after: }
//
// after-generic: "func.func"() <{function_type = (index) -> vector<i1>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index):
// after-generic:   %0 = "arith.constant"() <{value = dense<0> : vector<i32>}> : () -> vector<i32>
// after-generic:   %1 = "arith.index_cast"(%arg0) : (index) -> i32
// after-generic:   %2 = "llvm.mlir.poison"() : () -> vector<1xi32>
// after-generic:   %3 = "llvm.mlir.constant"() <{value = 0 : i32}> : () -> i32
// after-generic:   %4 = "llvm.insertelement"(%2, %1, %3) : (vector<1xi32>, i32, i32) -> vector<1xi32>
// after-generic:   %5 = "builtin.unrealized_conversion_cast"(%4) : (vector<1xi32>) -> vector<i32>
// after-generic:   %6 = "arith.cmpi"(%5, %0) <{predicate = 4 : i64}> : (vector<i32>, vector<i32>) -> vector<i1>
// after-generic:   "func.return"(%6) : (vector<i1>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index):
  %0 = "vector.create_mask"(%arg0) : (index) -> vector<i1>
  "func.return"(%0) : (vector<i1>) -> ()
}) {function_type = (index) -> vector<i1>, sym_name = "f"} : () -> ()
