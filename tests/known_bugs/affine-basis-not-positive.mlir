// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the engine died of SIGFPE in mlir::affine::AffineDelinearizeIndexOp::fold
// key: mlir::affine::AffineDelinearizeIndexOp::fold
// culprit: folder affine.delinearize_index
// note: the input has undefined behaviour for all arguments
//
// before: func.func @f() -> index {
// before:   %c0 = arith.constant 0 : index
// before:   %c0_0 = arith.constant 0 : index
// before:   %0:2 = affine.delinearize_index %c0 into (%c0_0) : index, index
// before:   return %0#1 : index
// before: }

"func.func"() ({
  %0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %1 = "arith.constant"() <{value = 0 : index}> : () -> index
  %2, %3 = "affine.delinearize_index"(%0, %1) {static_basis = array<i64: -9223372036854775808>} : (index, index) -> (index, index)
  "func.return"(%3) : (index) -> ()
}) {function_type = () -> index, sym_name = "f"} : () -> ()
