// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the output fails the verifier: specified type 'tensor<1x1x1xcomplex<i2>>' does not match the inferred type 'tensor<-1x1x1xcomplex<i2>>'
// key: specified type _ does not match the inferred type _
// note: the first wrong step is by the pattern FoldSourceTensorCast
//
// before: func.func @f(%arg0: tensor<0x1x1xcomplex<i2>>, %arg1: complex<i2>) -> tensor<1x1x1xcomplex<i2>> {
// before:   %cast = tensor.cast %arg0 : tensor<0x1x1xcomplex<i2>> to tensor<?x1x1xcomplex<i2>>
// before:   %padded = tensor.pad %cast low[0, 0, 0] high[-1, 0, 0] {
// before:   ^bb0(%arg2: index, %arg3: index, %arg4: index):
// before:     tensor.yield %arg1 : complex<i2>
// before:   } : tensor<?x1x1xcomplex<i2>> to tensor<1x1x1xcomplex<i2>>
// before:   return %padded : tensor<1x1x1xcomplex<i2>>
// before: }
//
// after: func.func @f(%arg0: tensor<0x1x1xcomplex<i2>>, %arg1: complex<i2>) -> tensor<1x1x1xcomplex<i2>> {
// after:   %0 = tensor.pad %arg0 {static_high = array<i64: -1, 0, 0>, static_low = array<i64: 0, 0, 0>} : tensor<0x1x1xcomplex<i2>> -> tensor<1x1x1xcomplex<i2>> {
// after:   ^bb0(%arg2: index, %arg3: index, %arg4: index):
// after:     tensor.yield %arg1 : complex<i2>
// after:   }
// after:   return %0 : tensor<1x1x1xcomplex<i2>>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<0x1x1xcomplex<i2>>, %arg1: complex<i2>):
  %0 = "tensor.cast"(%arg0) : (tensor<0x1x1xcomplex<i2>>) -> tensor<?x1x1xcomplex<i2>>
  %1 = "tensor.pad"(%0) <{operandSegmentSizes = array<i32: 1, 0, 0>, static_high = array<i64: -1, 0, 0>, static_low = array<i64: 0, 0, 0>}> ({
  ^bb0(%arg2: index, %arg3: index, %arg4: index):
    "tensor.yield"(%arg1) : (complex<i2>) -> ()
  }) : (tensor<?x1x1xcomplex<i2>>) -> tensor<1x1x1xcomplex<i2>>
  "func.return"(%1) : (tensor<1x1x1xcomplex<i2>>) -> ()
}) {function_type = (tensor<0x1x1xcomplex<i2>>, complex<i2>) -> tensor<1x1x1xcomplex<i2>>, sym_name = "f"} : () -> ()
