// RUN: mlir-opt-22 %s --allow-unregistered-dialect --sccp
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --sccp
// release: 22
// reason: the output fails the verifier: 'tensor.parallel_insert_slice' op may only insert into an output block argument
// key: 'tensor.parallel_insert_slice' op may only insert into an output block argument
//
// before: func.func @forall_shared_constant(%arg0: tensor<1xi2>, %arg1: index) -> tensor<1xi2> {
// before:   %cst = arith.constant dense<0> : tensor<1xi2>
// before:   %0 = scf.forall (%arg2) = (0) to (0) step (0) shared_outs(%arg3 = %cst) -> (tensor<1xi2>) {
// before:     scf.forall.in_parallel {
// before:       tensor.parallel_insert_slice %arg0 into %arg3[%arg1] [1] [0] : tensor<1xi2> into tensor<1xi2>
// before:     }
// before:   }
// before:   return %0 : tensor<1xi2>
// before: }
//
// after: func.func @forall_shared_constant(%arg0: tensor<1xi2>, %arg1: index) -> tensor<1xi2> {
// after:   %c0 = arith.constant dense<0> : tensor<1xi2>
// after:   %0 = scf.forall %c0 {staticLowerBound = array<i64: 0>, staticStep = array<i64: 0>, staticUpperBound = array<i64: 0>} : tensor<1xi2> {
// after:   ^bb0(%arg2: index, %arg3: tensor<1xi2>):
// after:     scf.forall.in_parallel {
// after:       tensor.parallel_insert_slice %arg0, %c0, %arg1 {static_offsets = array<i64: -9223372036854775808>, static_sizes = array<i64: 1>, static_strides = array<i64: 0>} : tensor<1xi2>, tensor<1xi2>, index
// after:     }
// after:   }
// after:   return %0 : tensor<1xi2>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<1xi2>, %arg1: index):
  %0 = "arith.constant"() <{value = dense<0> : tensor<1xi2>}> : () -> tensor<1xi2>
  %1 = "scf.forall"(%0) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 0>, staticUpperBound = array<i64: 0>}> ({
  ^bb0(%arg2: index, %arg3: tensor<1xi2>):
    "scf.forall.in_parallel"() ({
      "tensor.parallel_insert_slice"(%arg0, %arg3, %arg1) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>, static_offsets = array<i64: -9223372036854775808>, static_sizes = array<i64: 1>, static_strides = array<i64: 0>}> : (tensor<1xi2>, tensor<1xi2>, index) -> ()
    }) : () -> ()
  }) : (tensor<1xi2>) -> tensor<1xi2>
  "func.return"(%1) : (tensor<1xi2>) -> ()
}) {function_type = (tensor<1xi2>, index) -> tensor<1xi2>, sym_name = "forall_shared_constant"} : () -> ()
