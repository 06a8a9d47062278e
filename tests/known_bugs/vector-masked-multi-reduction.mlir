// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// input: [false] : vector<1xi1>
// input: 0 : i2
// input: [1] : vector<1xi2>
// expected: 0 : i2
// actual: 1 : i2
// note: the first wrong step is by the pattern ElideUnitDimsInMultiDimReduction
//
// before: func.func @f(%arg0: vector<1xi1>, %arg1: i2, %arg2: vector<1xi2>) -> i2 {
// before:   %0 = vector.mask %arg0 { vector.multi_reduction <add>, %arg2, %arg1 [0] : vector<1xi2> to i2 } : vector<1xi1> -> i2
// before:   return %0 : i2
// before: }
//
// after: func.func @f(%arg0: vector<1xi1>, %arg1: i2, %arg2: vector<1xi2>) -> i2 {
// after:   %0 = vector.extract %arg0[0] : i1 from vector<1xi1>
// after:   %1 = vector.extract %arg2[0] : i2 from vector<1xi2>
// after:   %2 = arith.addi %arg1, %1 : i2
// after:   %3 = arith.select %0, %2, %1 : i2
// after:   return %3 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<1xi1>, i2, vector<1xi2>) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<1xi1>, %arg1: i2, %arg2: vector<1xi2>):
// after-generic:   %0 = "vector.extract"(%arg0) <{static_position = array<i64: 0>}> : (vector<1xi1>) -> i1
// after-generic:   %1 = "vector.extract"(%arg2) <{static_position = array<i64: 0>}> : (vector<1xi2>) -> i2
// after-generic:   %2 = "arith.addi"(%arg1, %1) : (i2, i2) -> i2
// after-generic:   %3 = "arith.select"(%0, %2, %1) : (i1, i2, i2) -> i2
// after-generic:   "func.return"(%3) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<1xi1>, %arg1: i2, %arg2: vector<1xi2>):
  %0 = "vector.mask"(%arg0) ({
    %1 = "vector.multi_reduction"(%arg2, %arg1) {kind = #vector.kind<add>, reduction_dims = array<i64: 0>} : (vector<1xi2>, i2) -> i2
    "vector.yield"(%1) : (i2) -> ()
  }) : (vector<1xi1>) -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = (vector<1xi1>, i2, vector<1xi2>) -> i2, sym_name = "f"} : () -> ()
