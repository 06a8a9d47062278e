// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output has a constant of dynamic shape, which MLIR cannot read back
// key: a constant of dynamic shape
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: index, %arg1: index) -> tensor<?x?xi2> {
// before:   %cst = arith.constant dense<0> : tensor<i2>
// before:   %expanded = tensor.expand_shape %cst [] output_shape [%arg1, %arg0] : tensor<i2> into tensor<?x?xi2>
// before:   return %expanded : tensor<?x?xi2>
// before: }
//
// after: func.func @f(%arg0: index, %arg1: index) -> tensor<?x?xi2> {
// after:   %c0 = arith.constant dense<0> : tensor<?x?xi2>
// after:   return %c0 : tensor<?x?xi2>
// after: }

"func.func"() ({
^bb0(%arg0: index, %arg1: index):
  %0 = "arith.constant"() <{value = dense<0> : tensor<i2>}> : () -> tensor<i2>
  %1 = "tensor.expand_shape"(%0, %arg1, %arg0) <{reassociation = [], static_output_shape = array<i64: -9223372036854775808, -9223372036854775808>}> : (tensor<i2>, index, index) -> tensor<?x?xi2>
  "func.return"(%1) : (tensor<?x?xi2>) -> ()
}) {function_type = (index, index) -> tensor<?x?xi2>, sym_name = "f"} : () -> ()
