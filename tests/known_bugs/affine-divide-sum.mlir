// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: 2 : index
// expected: 2 : index
// actual: 1 : index
// note: the first wrong step is by the pattern SimplifyAffineOp<mlir::affine::AffineApplyOp>
//
// before: #map = affine_map<()[s0] -> ((s0 floordiv 2 + s0 + s0 floordiv 2) floordiv s0)>
// before: func.func @f(%arg0: index) -> index {
// before:   %0 = affine.apply #map()[%arg0]
// before:   return %0 : index
// before: }
//
// after: func.func @f(%arg0: index) -> index {
// after:   %c1 = arith.constant 1 : index
// after:   return %c1 : index
// after: }
//
// after-generic: "func.func"() <{function_type = (index) -> index, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index):
// after-generic:   %0 = "arith.constant"() <{value = 1 : index}> : () -> index
// after-generic:   "func.return"(%0) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index):
  %0 = "affine.apply"(%arg0) <{map = affine_map<()[s0] -> ((((s0 floordiv 2) + s0) + (s0 floordiv 2)) floordiv s0)>}> : (index) -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (index) -> index, sym_name = "f"} : () -> ()
