// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output fails the verifier: type of return operand 0 ('tensor<1xi2>') doesn't match function result type ('tensor<1xi2, 7 : i64>') in function @f
// key: type of return operand _ in function _
// note: the first wrong step is by the pattern FoldEmptyTensorWithCastOp
//
// before: func.func @f(%arg0: index) -> tensor<1xi2, 7 : i64> {
// before:   %0 = tensor.empty(%arg0) : tensor<?xi2, 7 : i64>
// before:   %cast = tensor.cast %0 : tensor<?xi2, 7 : i64> to tensor<1xi2, 7 : i64>
// before:   return %cast : tensor<1xi2, 7 : i64>
// before: }
//
// after: func.func @f(%arg0: index) -> tensor<1xi2, 7 : i64> {
// after:   %0 = tensor.empty : tensor<1xi2>
// after:   return %0 : tensor<1xi2>
// after: }

"func.func"() ({
^bb0(%arg0: index):
  %0 = "tensor.empty"(%arg0) : (index) -> tensor<?xi2, 7 : i64>
  %1 = "tensor.cast"(%0) : (tensor<?xi2, 7 : i64>) -> tensor<1xi2, 7 : i64>
  "func.return"(%1) : (tensor<1xi2, 7 : i64>) -> ()
}) {function_type = (index) -> tensor<1xi2, 7 : i64>, sym_name = "f"} : () -> ()
