// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the engine died of SIGSEGV in mlir::arith::SelectOp::verifyInvariantsImpl
// key: mlir::ShapedType::getShape < mlir::arith::SelectOp::verifyInvariantsImpl < +174 < +74f
//
// before: func.func @f(%arg0: i2, %arg1: i2, %arg2: vector<1xi1>) -> i2 {
// before:   %0 = vector.mask %arg2, %arg1 { vector.yield %arg0 : i2 } : vector<1xi1> -> i2
// before:   return %0 : i2
// before: }

"func.func"() ({
^bb0(%arg0: i2, %arg1: i2, %arg2: vector<1xi1>):
  %0 = "vector.mask"(%arg2, %arg1) ({
    "vector.yield"(%arg0) : (i2) -> ()
  }) : (vector<1xi1>, i2) -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = (i2, i2, vector<1xi1>) -> i2, sym_name = "f"} : () -> ()
