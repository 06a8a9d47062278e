// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the output fails the verifier: 'linalg.map' op expected shape of input (2) to match shape of output (1)
// key: 'linalg.map' op expected shape of input _
// culprit: pattern FoldTensorCastProducerOp
// culprit-op: linalg.map
// note: the input has undefined behaviour for all arguments
//
// before: func.func @f(%arg0: tensor<2xcomplex<i8>>, %arg1: tensor<1xcomplex<i8>>, %arg2: tensor<?xcomplex<i8>>, %arg3: complex<i8>) -> tensor<?xcomplex<i8>> {
// before:   %cast = tensor.cast %arg0 : tensor<2xcomplex<i8>> to tensor<?xcomplex<i8>>
// before:   %cast_0 = tensor.cast %arg1 : tensor<1xcomplex<i8>> to tensor<?xcomplex<i8>>
// before:   %mapped = linalg.map ins(%cast, %arg2 : tensor<?xcomplex<i8>>, tensor<?xcomplex<i8>>) outs(%cast_0 : tensor<?xcomplex<i8>>)
// before:     (%in: complex<i8>, %in_1: complex<i8>, %init: complex<i8>) {
// before:       linalg.yield %arg3 : complex<i8>
// before:     }
// before:   return %mapped : tensor<?xcomplex<i8>>
// before: }
//
// after: func.func @f(%arg0: tensor<2xcomplex<i8>>, %arg1: tensor<1xcomplex<i8>>, %arg2: tensor<?xcomplex<i8>>, %arg3: complex<i8>) -> tensor<?xcomplex<i8>> {
// after:   %0 = tensor.cast %arg2 : tensor<?xcomplex<i8>> -> tensor<2xcomplex<i8>>
// after:   %1 = linalg.map %arg0, %0, %arg1 : (tensor<2xcomplex<i8>>, tensor<2xcomplex<i8>>, tensor<1xcomplex<i8>>) -> tensor<1xcomplex<i8>> {
// after:   ^bb0(%arg4: complex<i8>, %arg5: complex<i8>, %arg6: complex<i8>):
// after:     linalg.yield %arg3 : complex<i8>
// after:   }
// after:   %2 = tensor.cast %1 : tensor<1xcomplex<i8>> -> tensor<?xcomplex<i8>>
// after:   return %2 : tensor<?xcomplex<i8>>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<2xcomplex<i8>>, %arg1: tensor<1xcomplex<i8>>, %arg2: tensor<?xcomplex<i8>>, %arg3: complex<i8>):
  %0 = "tensor.cast"(%arg0) : (tensor<2xcomplex<i8>>) -> tensor<?xcomplex<i8>>
  %1 = "tensor.cast"(%arg1) : (tensor<1xcomplex<i8>>) -> tensor<?xcomplex<i8>>
  %2 = "linalg.map"(%0, %arg2, %1) ({
  ^bb0(%arg4: complex<i8>, %arg5: complex<i8>, %arg6: complex<i8>):
    "linalg.yield"(%arg3) : (complex<i8>) -> ()
  }) : (tensor<?xcomplex<i8>>, tensor<?xcomplex<i8>>, tensor<?xcomplex<i8>>) -> tensor<?xcomplex<i8>>
  "func.return"(%2) : (tensor<?xcomplex<i8>>) -> ()
}) {function_type = (tensor<2xcomplex<i8>>, tensor<1xcomplex<i8>>, tensor<?xcomplex<i8>>, complex<i8>) -> tensor<?xcomplex<i8>>, sym_name = "f"} : () -> ()
