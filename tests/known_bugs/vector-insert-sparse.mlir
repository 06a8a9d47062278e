// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// reason: the engine died of SIGSEGV in mlir::vector::InsertOp::fold
// key: mlir::DenseElementsAttr::get < mlir::vector::InsertOp::fold
//
// before: func.func @f() -> vector<1x1x1x1xi2> {
// before:   %cst = arith.constant dense<0> : vector<1x1x1x1xi2>
// before:   %cst_0 = arith.constant sparse<0, 1> : vector<1x1x1xi2>
// before:   %0 = vector.insert %cst_0, %cst [0] : vector<1x1x1xi2> into vector<1x1x1x1xi2>
// before:   return %0 : vector<1x1x1x1xi2>
// before: }

"func.func"() ({
  %0 = "arith.constant"() {value = dense<0> : vector<1x1x1x1xi2>} : () -> vector<1x1x1x1xi2>
  %1 = "arith.constant"() {value = sparse<[[0, 0, 0]], [1]> : vector<1x1x1xi2>} : () -> vector<1x1x1xi2>
  %2 = "vector.insert"(%1, %0) {static_position = array<i64: 0>} : (vector<1x1x1xi2>, vector<1x1x1x1xi2>) -> vector<1x1x1x1xi2>
  "func.return"(%2) : (vector<1x1x1x1xi2>) -> ()
}) {function_type = () -> vector<1x1x1x1xi2>, sym_name = "f"} : () -> ()
