// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// input: 2 : index
// input: -9223372036854775808 : index
// expected: [[false], [false]] : vector<2x1xi1>
// actual: [[true], [true]] : vector<2x1xi1>
// detail: lane [0, 0] of result 0 is false in the input and true in the output
// note: the first wrong step is by the pattern StridedSliceCreateMaskFolder
//
// before: func.func @f(%arg0: index, %arg1: index) -> vector<2x1xi1> {
// before:   %0 = vector.create_mask %arg0, %arg1 : vector<2x2xi1>
// before:   %1 = vector.extract_strided_slice %0 {offsets = [0, 1], sizes = [2, 1], strides = [1, 1]} : vector<2x2xi1> to vector<2x1xi1>
// before:   return %1 : vector<2x1xi1>
// before: }
//
// after: func.func @f(%arg0: index, %arg1: index) -> vector<2x1xi1> {
// after:   %c1 = arith.constant 1 : index
// after:   %0 = arith.subi %arg1, %c1 : index
// after:   %1 = vector.create_mask %arg0, %0 : vector<2x1xi1>
// after:   return %1 : vector<2x1xi1>
// after: }
//
// after-generic: "func.func"() <{function_type = (index, index) -> vector<2x1xi1>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: index):
// after-generic:   %0 = "arith.constant"() <{value = 1 : index}> : () -> index
// after-generic:   %1 = "arith.subi"(%arg1, %0) : (index, index) -> index
// after-generic:   %2 = "vector.create_mask"(%arg0, %1) : (index, index) -> vector<2x1xi1>
// after-generic:   "func.return"(%2) : (vector<2x1xi1>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index):
  %0 = "vector.create_mask"(%arg0, %arg1) : (index, index) -> vector<2x2xi1>
  %1 = "vector.extract_strided_slice"(%0) {offsets = [0 : i64, 1 : i64], sizes = [2 : i64, 1 : i64], strides = [1 : i64, 1 : i64]} : (vector<2x2xi1>) -> vector<2x1xi1>
  "func.return"(%1) : (vector<2x1xi1>) -> ()
}) {function_type = (index, index) -> vector<2x1xi1>, sym_name = "f"} : () -> ()
