// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 12
// culprit: pattern CancelDelinearizeOfLinearizeDisjointExactTail
// culprit-op: affine.delinearize_index
// input: -3 : index
// input: 4 : index
// input: 3 : index
// input: 8 : index
// expected: -20 : index
// actual: 4 : index
//
// before-value: %0 = affine.linearize_index -> -157
// before-value: %1:2 = affine.delinearize_index -> -20, 3
//
// before: func.func @f(%arg0: index, %arg1: index, %arg2: index, %arg3: index) -> index {
// before:   %0 = affine.linearize_index disjoint [%arg0, %arg1, %arg2] by (4, %arg3, 8) : index
// before:   %1:2 = affine.delinearize_index %0 into (%arg3, 8) : index, index
// before:   return %1#0 : index
// before: }
//
// after: func.func @f(%arg0: index, %arg1: index, %arg2: index, %arg3: index) -> index {
// after:   return %arg1 : index
// after: }
//
// after-generic: "func.func"() <{function_type = (index, index, index, index) -> index, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: index, %arg2: index, %arg3: index):
// after-generic:   "func.return"(%arg1) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index, %arg2: index, %arg3: index):
  %0 = "affine.linearize_index"(%arg0, %arg1, %arg2, %arg3) <{static_basis = array<i64: 4, -9223372036854775808, 8>, disjoint, operandSegmentSizes = array<i32: 3, 1>}> : (index, index, index, index) -> index
  %1, %2 = "affine.delinearize_index"(%0, %arg3) {static_basis = array<i64: -9223372036854775808, 8>} : (index, index) -> (index, index)
  "func.return"(%1) : (index) -> ()
}) {function_type = (index, index, index, index) -> index, sym_name = "f"} : () -> ()
