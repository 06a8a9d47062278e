// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 12
// reason: the output fails the verifier: type of return operand 0 ('tensor<?xi8>') doesn't match function result type ('tensor<1xi8>') in function @f
// key: type of return operand _ in function _
// culprit: folder tosa.transpose
//
// before: func.func @f(%arg0: tensor<?xi8>) -> tensor<1xi8> {
// before:   %0 = tosa.transpose %arg0 {perms = array<i32: 0>} : (tensor<?xi8>) -> tensor<1xi8>
// before:   return %0 : tensor<1xi8>
// before: }
//
// after: func.func @f(%arg0: tensor<?xi8>) -> tensor<1xi8> {
// after:   return %arg0 : tensor<?xi8>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<?xi8>):
  %0 = "tosa.transpose"(%arg0) {perms = array<i32: 0>} : (tensor<?xi8>) -> tensor<1xi8>
  "func.return"(%0) : (tensor<1xi8>) -> ()
}) {function_type = (tensor<?xi8>) -> tensor<1xi8>, sym_name = "f"} : () -> ()
