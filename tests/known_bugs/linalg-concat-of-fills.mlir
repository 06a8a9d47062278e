// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 7
// reason: the output fails the verifier: type of return operand 0 ('tensor<1xi2>') doesn't match function result type ('tensor<?xi2>') in function @f
// key: type of return operand _ in function _
// note: the first wrong step is by the pattern FoldConcatsOfFill
//
// before: func.func @f(%arg0: i2, %arg1: tensor<1xi2>) -> tensor<?xi2> {
// before:   %0 = linalg.fill ins(%arg0 : i2) outs(%arg1 : tensor<1xi2>) -> tensor<1xi2>
// before:   %concat = tensor.concat dim(0) %0 : (tensor<1xi2>) -> tensor<?xi2>
// before:   return %concat : tensor<?xi2>
// before: }
//
// after: func.func @f(%arg0: i2, %arg1: tensor<1xi2>) -> tensor<?xi2> {
// after:   %0 = linalg.fill %arg0, %arg1 : (i2, tensor<1xi2>) -> tensor<1xi2>
// after:   return %0 : tensor<1xi2>
// after: }

"func.func"() ({
^bb0(%arg0: i2, %arg1: tensor<1xi2>):
  %0 = "linalg.fill"(%arg0, %arg1) ({
  ^bb0(%arg2: i2, %arg3: i2):
    "linalg.yield"(%arg2) : (i2) -> ()
  }) {operandSegmentSizes = array<i32: 1, 1>} : (i2, tensor<1xi2>) -> tensor<1xi2>
  %1 = "tensor.concat"(%0) {dim = 0 : i64} : (tensor<1xi2>) -> tensor<?xi2>
  "func.return"(%1) : (tensor<?xi2>) -> ()
}) {function_type = (i2, tensor<1xi2>) -> tensor<?xi2>, sym_name = "f"} : () -> ()
