// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: [false] : vector<1xi1>
// input: [1] : vector<1xi2>
// expected: 0 : i2
// actual: 1 : i2
// note: the first wrong step is by the pattern ElideSingleElementReduction
//
// before: func.func @f(%arg0: vector<1xi1>, %arg1: vector<1xi2>) -> i2 {
// before:   %0 = vector.mask %arg0 { vector.reduction <add>, %arg1 : vector<1xi2> into i2 } : vector<1xi1> -> i2
// before:   return %0 : i2
// before: }
//
// after: func.func @f(%arg0: vector<1xi1>, %arg1: vector<1xi2>) -> i2 {
// after:   %0 = vector.extract %arg1[0] : i2 from vector<1xi2>
// after:   return %0 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<1xi1>, vector<1xi2>) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<1xi1>, %arg1: vector<1xi2>):
// after-generic:   %0 = "vector.extract"(%arg1) <{static_position = array<i64: 0>}> : (vector<1xi2>) -> i2
// after-generic:   "func.return"(%0) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<1xi1>, %arg1: vector<1xi2>):
  %0 = "vector.mask"(%arg0) ({
    %1 = "vector.reduction"(%arg1) <{kind = #vector.kind<add>}> : (vector<1xi2>) -> i2
    "vector.yield"(%1) : (i2) -> ()
  }) : (vector<1xi1>) -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = (vector<1xi1>, vector<1xi2>) -> i2, sym_name = "f"} : () -> ()
