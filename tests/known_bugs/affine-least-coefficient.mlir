// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the output has an affine expression with the least 64-bit integer, which MLIR cannot read back
// key: an affine expression with the least 64-bit integer
// note: the first wrong step is by the pattern SimplifyAffineOp<mlir::affine::AffineApplyOp>
//
// before: #map = affine_map<(d0)[s0] -> (-((d0 + s0) floordiv 4) + ((d0 + s0) floordiv 4) * -9223372036854775807 + s0)>
// before: func.func @f(%arg0: index, %arg1: index) -> index {
// before:   %0 = affine.apply #map(%arg0)[%arg1]
// before:   return %0 : index
// before: }
//
// after: func.func @f(%arg0: index, %arg1: index) -> index {
// after:   %0 = affine.apply %arg1, %arg0 {map = affine_map<()[s0, s1] -> (s0 + ((((s0 + s1) floordiv 4) * -9223372036854775808) * -1))>} : index
// after:   return %0 : index
// after: }

"func.func"() ({
^bb0(%arg0: index, %arg1: index):
  %0 = "affine.apply"(%arg0, %arg1) {map = affine_map<(d0)[s0] -> ((s0 + (((d0 + s0) floordiv 4) * -1)) + (((d0 + s0) floordiv 4) * -9223372036854775807))>} : (index, index) -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (index, index) -> index, sym_name = "f"} : () -> ()
