// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// culprit: pattern SplitDelinearizeSpanningLastLinearizeArg
// culprit-op: affine.delinearize_index
// input: -1 : index
// input: 0 : index
// input: 3 : index
// expected: -3 : index
// actual: 1 : index
//
// before-value: %0 = affine.linearize_index -> -5
// before-value: %1:2 = affine.delinearize_index -> -3, 1
//
// after-value: %0:2 = affine.delinearize_index -> 1, 1
//
// before: func.func @f(%arg0: index, %arg1: index, %arg2: index) -> index {
// before:   %0 = affine.linearize_index disjoint [%arg0, %arg1, %arg2] by (3, 1, 8) : index
// before:   %1:2 = affine.delinearize_index %0 into (4, 2) : index, index
// before:   return %1#0 : index
// before: }
//
// after: func.func @f(%arg0: index, %arg1: index, %arg2: index) -> index {
// after:   %0:2 = affine.delinearize_index %arg2 into (4, 2) : index, index
// after:   return %0#0 : index
// after: }
//
// after-generic: "func.func"() <{function_type = (index, index, index) -> index, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: index, %arg2: index):
// after-generic:   %0, %1 = "affine.delinearize_index"(%arg2) <{static_basis = array<i64: 4, 2>}> : (index) -> (index, index)
// after-generic:   "func.return"(%0) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index, %arg2: index):
  %0 = "affine.linearize_index"(%arg0, %arg1, %arg2) <{static_basis = array<i64: 3, 1, 8>, disjoint, operandSegmentSizes = array<i32: 3, 0>}> : (index, index, index) -> index
  %1, %2 = "affine.delinearize_index"(%0) {static_basis = array<i64: 4, 2>} : (index) -> (index, index)
  "func.return"(%1) : (index) -> ()
}) {function_type = (index, index, index) -> index, sym_name = "f"} : () -> ()
