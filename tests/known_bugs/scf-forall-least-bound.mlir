// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output fails the verifier: expected 1 dynamic upper bound values
// key: expected _ dynamic upper bound values
// note: the first wrong step is by the pattern ForallOpControlOperandsFolder
//
// before: func.func @f(%arg0: tensor<1xi2>, %arg1: tensor<1xi2>) -> tensor<1xi2> {
// before:   %c-9223372036854775808 = arith.constant -9223372036854775808 : index
// before:   %0 = scf.forall (%arg2) = (0) to (%c-9223372036854775808) step (0) shared_outs(%arg3 = %arg0) -> (tensor<1xi2>) {
// before:     scf.forall.in_parallel {
// before:       tensor.parallel_insert_slice %arg1 into %arg3[0] [1] [0] : tensor<1xi2> into tensor<1xi2>
// before:     }
// before:   }
// before:   return %0 : tensor<1xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<1xi2>, %arg1: tensor<1xi2>) -> tensor<1xi2> {
// after:   %0 = scf.forall %arg0 {staticLowerBound = array<i64: 0>, staticStep = array<i64: 0>, staticUpperBound = array<i64: -9223372036854775808>} : tensor<1xi2> {
// after:   ^bb0(%arg2: index, %arg3: tensor<1xi2>):
// after:     scf.forall.in_parallel {
// after:       tensor.parallel_insert_slice %arg1, %arg3 {static_offsets = array<i64: 0>, static_sizes = array<i64: 1>, static_strides = array<i64: 0>} : tensor<1xi2>, tensor<1xi2>
// after:     }
// after:   }
// after:   return %0 : tensor<1xi2>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<1xi2>, %arg1: tensor<1xi2>):
  %0 = "arith.constant"() <{value = -9223372036854775808 : index}> : () -> index
  %1 = "scf.forall"(%0, %arg0) <{operandSegmentSizes = array<i32: 0, 1, 0, 1>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 0>, staticUpperBound = array<i64: -9223372036854775808>}> ({
  ^bb0(%arg2: index, %arg3: tensor<1xi2>):
    "scf.forall.in_parallel"() ({
      "tensor.parallel_insert_slice"(%arg1, %arg3) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 1>, static_strides = array<i64: 0>}> : (tensor<1xi2>, tensor<1xi2>) -> ()
    }) : () -> ()
  }) : (index, tensor<1xi2>) -> tensor<1xi2>
  "func.return"(%1) : (tensor<1xi2>) -> ()
}) {function_type = (tensor<1xi2>, tensor<1xi2>) -> tensor<1xi2>, sym_name = "f"} : () -> ()
