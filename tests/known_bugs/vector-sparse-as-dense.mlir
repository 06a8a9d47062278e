// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// expected: [1, 0] : vector<2xi2>
// actual: [1, -2] : vector<2xi2>
// detail: lane [1] of result 0 is 0 in the input and -2 in the output
// note: the first wrong step is by the pattern InsertStridedSliceConstantFolder
//
// before: func.func @f() -> vector<2xi2> {
// before:   %cst = arith.constant sparse<0, 1> : vector<2xi2>
// before:   %cst_0 = arith.constant dense<1> : vector<1xi2>
// before:   %0 = vector.insert_strided_slice %cst_0, %cst {offsets = [0], strides = [1]} : vector<1xi2> into vector<2xi2>
// before:   return %0 : vector<2xi2>
// before: }
//
// after: func.func @f() -> vector<2xi2> {
// after:   %cst = arith.constant dense<[1, -2]> : vector<2xi2>
// after:   return %cst : vector<2xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = () -> vector<2xi2>, sym_name = "f"}> ({
// after-generic:   %0 = "arith.constant"() <{value = dense<[1, -2]> : vector<2xi2>}> : () -> vector<2xi2>
// after-generic:   "func.return"(%0) : (vector<2xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "arith.constant"() {value = sparse<[[0]], [1]> : vector<2xi2>} : () -> vector<2xi2>
  %1 = "arith.constant"() {value = dense<1> : vector<1xi2>} : () -> vector<1xi2>
  %2 = "vector.insert_strided_slice"(%1, %0) {offsets = [0 : i64], strides = [1 : i64]} : (vector<1xi2>, vector<2xi2>) -> vector<2xi2>
  "func.return"(%2) : (vector<2xi2>) -> ()
}) {function_type = () -> vector<2xi2>, sym_name = "f"} : () -> ()
