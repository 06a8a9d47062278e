// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// reason: the engine died of SIGSEGV in mlir::vector::ExtractOp::fold
// key: +f3b < mlir::vector::ExtractOp::fold
//
// before: func.func @f(%arg0: vector<i2>, %arg1: vector<i2>) -> i2 {
// before:   %0 = vector.shuffle %arg0, %arg1 [0, 0, 0] : vector<i2>, vector<i2>
// before:   %1 = vector.extract %0[0] : i2 from vector<3xi2>
// before:   return %1 : i2
// before: }

"func.func"() ({
^bb0(%arg0: vector<i2>, %arg1: vector<i2>):
  %0 = "vector.shuffle"(%arg0, %arg1) {mask = array<i64: 0, 0, 0>} : (vector<i2>, vector<i2>) -> vector<3xi2>
  %1 = "vector.extract"(%0) <{static_position = array<i64: 0>}> : (vector<3xi2>) -> i2
  "func.return"(%1) : (i2) -> ()
}) {function_type = (vector<i2>, vector<i2>) -> i2, sym_name = "f"} : () -> ()
