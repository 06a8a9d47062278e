// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the engine died of SIGSEGV in the frame at +86d
// key: +86d < +24e < +ea7
// culprit: pattern ConvertToStaticExpandShape
// culprit-op: tensor.expand_shape
//
// before: func.func @f(%arg0: tensor<?x1xi8>, %arg1: index, %arg2: index) -> tensor<?x?x?xi8> {
// before:   %cast = tensor.cast %arg0 : tensor<?x1xi8> to tensor<?x?xi8>
// before:   %expanded = tensor.expand_shape %cast [[0], [1, 2]] output_shape [0, %arg1, %arg2] : tensor<?x?xi8> into tensor<?x?x?xi8>
// before:   return %expanded : tensor<?x?x?xi8>
// before: }

"func.func"() ({
^bb0(%arg0: tensor<?x1xi8>, %arg1: index, %arg2: index):
  %0 = "tensor.cast"(%arg0) : (tensor<?x1xi8>) -> tensor<?x?xi8>
  %1 = "tensor.expand_shape"(%0, %arg1, %arg2) {reassociation = [[0 : i64], [1 : i64, 2 : i64]], static_output_shape = array<i64: 0, -9223372036854775808, -9223372036854775808>} : (tensor<?x?xi8>, index, index) -> tensor<?x?x?xi8>
  "func.return"(%1) : (tensor<?x?x?xi8>) -> ()
}) {function_type = (tensor<?x1xi8>, index, index) -> tensor<?x?x?xi8>, sym_name = "f"} : () -> ()
