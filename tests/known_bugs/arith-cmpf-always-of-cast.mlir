// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 4
// reason: the engine died of SIGSEGV in mlir::arith::ConstantIntOp::create
// key: mlir::Operation::create < mlir::Operation::create < mlir::OpBuilder::create < mlir::arith::ConstantIntOp::create
//
// before: func.func @f(%arg0: i2) -> i1 {
// before:   %cst = arith.constant 0.000000e+00 : f32
// before:   %0 = arith.uitofp %arg0 : i2 to f32
// before:   %1 = arith.cmpf false, %0, %cst : f32
// before:   return %1 : i1
// before: }

"func.func"() ({
^bb0(%arg0: i2):
  %0 = "arith.constant"() {value = 0x00000000 : f32} : () -> f32
  %1 = "arith.uitofp"(%arg0) : (i2) -> f32
  %2 = "arith.cmpf"(%1, %0) {predicate = 0 : i64} : (f32, f32) -> i1
  "func.return"(%2) : (i1) -> ()
}) {function_type = (i2) -> i1, sym_name = "f"} : () -> ()
