// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// reason: the engine died of SIGSEGV in mlir::vector::BitCastOp::fold
// key: mlir::FloatType::getWidth < mlir::Type::getIntOrFloatBitWidth < mlir::vector::BitCastOp::fold
//
// before: func.func @f() -> vector<2xi32> {
// before:   %cst = arith.constant dense<0> : vector<1xindex>
// before:   %0 = vector.bitcast %cst : vector<1xindex> to vector<2xi32>
// before:   return %0 : vector<2xi32>
// before: }

"func.func"() ({
  %0 = "arith.constant"() {value = dense<0> : vector<1xindex>} : () -> vector<1xindex>
  %1 = "vector.bitcast"(%0) : (vector<1xindex>) -> vector<2xi32>
  "func.return"(%1) : (vector<2xi32>) -> ()
}) {function_type = () -> vector<2xi32>, sym_name = "f"} : () -> ()
