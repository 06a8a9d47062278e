// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// input: [[1, 1], [1, 1]] : vector<2x2xi2>
// expected: [[0, 1]] : vector<1x2xi2>
// actual: [[0, 0]] : vector<1x2xi2>
// detail: lane [0, 1] of result 0 is 1 in the input and 0 in the output
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: vector<2x2xi2>) -> vector<1x2xi2> {
// before:   %cst = arith.constant dense<0> : vector<2x1xi2>
// before:   %0 = vector.insert_strided_slice %cst, %arg0 {offsets = [0, 0], strides = [1, 1]} : vector<2x1xi2> into vector<2x2xi2>
// before:   %1 = vector.extract_strided_slice %0 {offsets = [0], sizes = [1], strides = [1]} : vector<2x2xi2> to vector<1x2xi2>
// before:   return %1 : vector<1x2xi2>
// before: }
//
// after: func.func @f(%arg0: vector<2x2xi2>) -> vector<1x2xi2> {
// after:   %cst = arith.constant dense<0> : vector<1x2xi2>
// after:   return %cst : vector<1x2xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<2x2xi2>) -> vector<1x2xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<2x2xi2>):
// after-generic:   %0 = "arith.constant"() <{value = dense<0> : vector<1x2xi2>}> : () -> vector<1x2xi2>
// after-generic:   "func.return"(%0) : (vector<1x2xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<2x2xi2>):
  %0 = "arith.constant"() <{value = dense<0> : vector<2x1xi2>}> : () -> vector<2x1xi2>
  %1 = "vector.insert_strided_slice"(%0, %arg0) {offsets = [0 : i64, 0 : i64], strides = [1 : i64, 1 : i64]} : (vector<2x1xi2>, vector<2x2xi2>) -> vector<2x2xi2>
  %2 = "vector.extract_strided_slice"(%1) {offsets = [0 : i64], sizes = [1 : i64], strides = [1 : i64]} : (vector<2x2xi2>) -> vector<1x2xi2>
  "func.return"(%2) : (vector<1x2xi2>) -> ()
}) {function_type = (vector<2x2xi2>) -> vector<1x2xi2>, sym_name = "f"} : () -> ()
