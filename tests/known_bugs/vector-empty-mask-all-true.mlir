// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// reason: the engine died of SIGSEGV in mlir::vector::MaskOp::fold
// key: mlir::vector::MaskOp::fold
//
// before: func.func @f(%arg0: vector<1xi2>, %arg1: vector<1xi2>) -> vector<1xi2> {
// before:   %cst = arith.constant dense<true> : vector<1xi1>
// before:   %0 = vector.mask %cst, %arg0 { vector.yield %arg1 : vector<1xi2> } : vector<1xi1> -> vector<1xi2>
// before:   return %0 : vector<1xi2>
// before: }

"func.func"() ({
^bb0(%arg0: vector<1xi2>, %arg1: vector<1xi2>):
  %0 = "arith.constant"() {value = dense<true> : vector<1xi1>} : () -> vector<1xi1>
  %1 = "vector.mask"(%0, %arg0) ({
    "vector.yield"(%arg1) : (vector<1xi2>) -> ()
  }) : (vector<1xi1>, vector<1xi2>) -> vector<1xi2>
  "func.return"(%1) : (vector<1xi2>) -> ()
}) {function_type = (vector<1xi2>, vector<1xi2>) -> vector<1xi2>, sym_name = "f"} : () -> ()
