// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 1
// reason: the output fails the verifier: 'shape.const_shape' op inferred type(s) 'tensor<1xindex>' are incompatible with return type(s) of operation 'tensor<2xindex>'
// key: 'shape.const_shape' op inferred type_ of operation _
// note: the first wrong step is by a folder
//
// before: func.func @f() -> tensor<2xindex> {
// before:   %0 = shape.const_shape [0] : !shape.shape
// before:   %1 = shape.to_extent_tensor %0 : !shape.shape -> tensor<2xindex>
// before:   return %1 : tensor<2xindex>
// before: }
//
// after: func.func @f() -> tensor<2xindex> {
// after:   %0 = shape.const_shape {shape = dense<0> : tensor<1xindex>} : tensor<2xindex>
// after:   return %0 : tensor<2xindex>
// after: }

"func.func"() ({
  %0 = "shape.const_shape"() {shape = dense<0> : tensor<1xindex>} : () -> !shape.shape
  %1 = "shape.to_extent_tensor"(%0) : (!shape.shape) -> tensor<2xindex>
  "func.return"(%1) : (tensor<2xindex>) -> ()
}) {function_type = () -> tensor<2xindex>, sym_name = "f"} : () -> ()
