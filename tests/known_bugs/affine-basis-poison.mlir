// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the engine died of SIGSEGV in mlir::getConstantIntValue
// key: mlir::getConstantAPIntValue < mlir::getConstantIntValue < +edf < +ea7
// culprit: folder affine.linearize_index
//
// before: func.func @f(%arg0: index) -> (index, index) {
// before:   %0 = ub.poison : index
// before:   %c3 = arith.constant 3 : index
// before:   %1 = affine.linearize_index [%c3, %arg0] by (%0) : index
// before:   %2:2 = affine.delinearize_index %1 into (1) : index, index
// before:   return %2#0, %2#1 : index, index
// before: }

"func.func"() ({
^bb0(%arg0: index):
  %0 = "ub.poison"() {value = #ub.poison} : () -> index
  %1 = "arith.constant"() {value = 3 : index} : () -> index
  %2 = "affine.linearize_index"(%1, %arg0, %0) {static_basis = array<i64: -9223372036854775808>, operandSegmentSizes = array<i32: 2, 1>} : (index, index, index) -> index
  %3, %4 = "affine.delinearize_index"(%2) {static_basis = array<i64: 1>} : (index) -> (index, index)
  "func.return"(%3, %4) : (index, index) -> ()
}) {function_type = (index) -> (index, index), sym_name = "f"} : () -> ()
