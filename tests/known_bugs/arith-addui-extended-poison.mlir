// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the engine died of SIGSEGV in mlir::arith::AddUIExtendedOp::fold
// key: mlir::TypedAttr::getType < mlir::arith::AddUIExtendedOp::fold
//
// before: func.func @f(%arg0: i2) -> i1 {
// before:   %0 = ub.poison : i2
// before:   %sum, %overflow = arith.addui_extended %arg0, %0 : i2, i1
// before:   return %overflow : i1
// before: }

"func.func"() ({
^bb0(%arg0: i2):
  %0 = "ub.poison"() <{value = #ub.poison}> : () -> i2
  %1, %2 = "arith.addui_extended"(%arg0, %0) : (i2, i2) -> (i2, i1)
  "func.return"(%2) : (i1) -> ()
}) {function_type = (i2) -> i1, sym_name = "f"} : () -> ()
