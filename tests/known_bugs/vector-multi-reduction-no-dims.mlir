// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// input: [1] : vector<1xi2>
// input: [0] : vector<1xi2>
// expected: [1] : vector<1xi2>
// actual: [0] : vector<1xi2>
// detail: lane [0] of result 0 is 1 in the input and 0 in the output
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: vector<1xi2>, %arg1: vector<1xi2>) -> vector<1xi2> {
// before:   %0 = vector.multi_reduction <add>, %arg1, %arg0 [] : vector<1xi2> to vector<1xi2>
// before:   return %0 : vector<1xi2>
// before: }
//
// after: func.func @f(%arg0: vector<1xi2>, %arg1: vector<1xi2>) -> vector<1xi2> {
// after:   return %arg1 : vector<1xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<1xi2>, vector<1xi2>) -> vector<1xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<1xi2>, %arg1: vector<1xi2>):
// after-generic:   "func.return"(%arg1) : (vector<1xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<1xi2>, %arg1: vector<1xi2>):
  %0 = "vector.multi_reduction"(%arg1, %arg0) {kind = #vector.kind<add>, reduction_dims = array<i64>} : (vector<1xi2>, vector<1xi2>) -> vector<1xi2>
  "func.return"(%0) : (vector<1xi2>) -> ()
}) {function_type = (vector<1xi2>, vector<1xi2>) -> vector<1xi2>, sym_name = "f"} : () -> ()
