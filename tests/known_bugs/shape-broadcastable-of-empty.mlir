// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 12
// reason: the output fails the verifier: 'shape.const_shape' op result #0 must be shape or extent tensor, but got '!shape.witness'
// key: 'shape.const_shape' op result _ must be shape or extent tensor, but got _
// culprit: pattern RemoveEmptyShapeOperandsPattern<shape::CstrBroadcastableOp>
// culprit-op: shape.cstr_broadcastable
//
// before: func.func @f(%arg0: tensor<0xindex>, %arg1: tensor<0xindex>) -> !shape.witness {
// before:   %0 = shape.cstr_broadcastable %arg0, %arg1 : tensor<0xindex>, tensor<0xindex>
// before:   return %0 : !shape.witness
// before: }
//
// after: func.func @f(%arg0: tensor<0xindex>, %arg1: tensor<0xindex>) -> !shape.witness {
// after:   %0 = shape.const_shape {shape = dense<> : tensor<0xindex>} : !shape.witness
// after:   return %0 : !shape.witness
// after: }

"func.func"() ({
^bb0(%arg0: tensor<0xindex>, %arg1: tensor<0xindex>):
  %0 = "shape.cstr_broadcastable"(%arg0, %arg1) : (tensor<0xindex>, tensor<0xindex>) -> !shape.witness
  "func.return"(%0) : (!shape.witness) -> ()
}) {function_type = (tensor<0xindex>, tensor<0xindex>) -> !shape.witness, sym_name = "f"} : () -> ()
