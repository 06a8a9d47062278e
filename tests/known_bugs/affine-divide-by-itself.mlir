// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the engine died of SIGSEGV in mlir::getAffineBinaryOpExpr
// key: +8dd < mlir::getAffineBinaryOpExpr < +310 < +7e9
//
// before: #map = affine_map<()[s0] -> ((s0 * 16 + s0 floordiv s0) floordiv s0)>
// before: func.func @f(%arg0: index) -> index {
// before:   %0 = affine.apply #map()[%arg0]
// before:   return %0 : index
// before: }

"func.func"() ({
^bb0(%arg0: index):
  %0 = "affine.apply"(%arg0) {map = affine_map<()[s0] -> (((s0 * 16) + (s0 floordiv s0)) floordiv s0)>} : (index) -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (index) -> index, sym_name = "f"} : () -> ()
