// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// input: [0, 1] : vector<[1]xi2>
// expected: 1 : i2
// actual: 0 : i2
// detail: vscale is 2
// note: the first wrong step is by the pattern ElideSingleElementReduction
//
// before: func.func @f(%arg0: vector<[1]xi2>) -> i2 {
// before:   %0 = vector.reduction <add>, %arg0 : vector<[1]xi2> into i2
// before:   return %0 : i2
// before: }
//
// after: func.func @f(%arg0: vector<[1]xi2>) -> i2 {
// after:   %0 = vector.extract %arg0[0] : i2 from vector<[1]xi2>
// after:   return %0 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<[1]xi2>) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<[1]xi2>):
// after-generic:   %0 = "vector.extract"(%arg0) <{static_position = array<i64: 0>}> : (vector<[1]xi2>) -> i2
// after-generic:   "func.return"(%0) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<[1]xi2>):
  %0 = "vector.reduction"(%arg0) {kind = #vector.kind<add>} : (vector<[1]xi2>) -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = (vector<[1]xi2>) -> i2, sym_name = "f"} : () -> ()
