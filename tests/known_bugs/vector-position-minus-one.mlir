// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the engine died of SIGSEGV in mlir::vector::ExtractOp::fold
// key: mlir::DenseElementsAttr::AttributeElementIterator::operator* < mlir::vector::ExtractOp::fold
//
// before: func.func @f() -> i2 {
// before:   %cst = arith.constant dense<[0, 0, 1]> : vector<3xi2>
// before:   %c-1 = arith.constant -1 : index
// before:   %0 = vector.extract %cst[%c-1] : i2 from vector<3xi2>
// before:   return %0 : i2
// before: }

"func.func"() ({
  %0 = "arith.constant"() <{value = dense<[0, 0, 1]> : vector<3xi2>}> : () -> vector<3xi2>
  %1 = "arith.constant"() <{value = -1 : index}> : () -> index
  %2 = "vector.extract"(%0, %1) <{static_position = array<i64: -9223372036854775808>}> : (vector<3xi2>, index) -> i2
  "func.return"(%2) : (i2) -> ()
}) {function_type = () -> i2, sym_name = "f"} : () -> ()
