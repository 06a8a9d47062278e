// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 913460
// input: [1, 1, 1] : vector<3xi2>
// input: [0] : vector<1xi2>
// input: [1, 1] : vector<2xi2>
// expected: [1, 0] : vector<2xi2>
// actual: [1, 1] : vector<2xi2>
// detail: lane [1] of result 0 is 0 in the input and 1 in the output
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: vector<3xi2>, %arg1: vector<1xi2>, %arg2: vector<2xi2>) -> vector<2xi2> {
// before:   %0 = vector.insert_strided_slice %arg2, %arg0 {offsets = [0], strides = [1]} : vector<2xi2> into vector<3xi2>
// before:   %1 = vector.insert_strided_slice %arg1, %0 {offsets = [1], strides = [1]} : vector<1xi2> into vector<3xi2>
// before:   %2 = vector.extract_strided_slice %1 {offsets = [0], sizes = [2], strides = [1]} : vector<3xi2> to vector<2xi2>
// before:   return %2 : vector<2xi2>
// before: }
//
// after: func.func @f(%arg0: vector<3xi2>, %arg1: vector<1xi2>, %arg2: vector<2xi2>) -> vector<2xi2> {
// after:   return %arg2 : vector<2xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<3xi2>, vector<1xi2>, vector<2xi2>) -> vector<2xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<3xi2>, %arg1: vector<1xi2>, %arg2: vector<2xi2>):
// after-generic:   "func.return"(%arg2) : (vector<2xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<3xi2>, %arg1: vector<1xi2>, %arg2: vector<2xi2>):
  %0 = "vector.insert_strided_slice"(%arg2, %arg0) {offsets = [0 : i64], strides = [1 : i64]} : (vector<2xi2>, vector<3xi2>) -> vector<3xi2>
  %1 = "vector.insert_strided_slice"(%arg1, %0) {offsets = [1 : i64], strides = [1 : i64]} : (vector<1xi2>, vector<3xi2>) -> vector<3xi2>
  %2 = "vector.extract_strided_slice"(%1) {offsets = [0 : i64], sizes = [2 : i64], strides = [1 : i64]} : (vector<3xi2>) -> vector<2xi2>
  "func.return"(%2) : (vector<2xi2>) -> ()
}) {function_type = (vector<3xi2>, vector<1xi2>, vector<2xi2>) -> vector<2xi2>, sym_name = "f"} : () -> ()
