// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 1
// reason: the engine died of SIGSEGV in mlir::ShapedType::hasRank
// key: mlir::ShapedType::hasRank < +62c < +60b < +ea7
//
// before: func.func @f(%arg0: tensor<i2>) -> !shape.shape {
// before:   %0 = shape.shape_of %arg0 : tensor<i2> -> !shape.shape
// before:   return %0 : !shape.shape
// before: }

"func.func"() ({
^bb0(%arg0: tensor<i2>):
  %0 = "shape.shape_of"(%arg0) : (tensor<i2>) -> !shape.shape
  "func.return"(%0) : (!shape.shape) -> ()
}) {function_type = (tensor<i2>) -> !shape.shape, sym_name = "f"} : () -> ()
