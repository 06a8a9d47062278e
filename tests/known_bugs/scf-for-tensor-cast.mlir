// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: [1] : tensor<1xi2>
// input: [1, 1] : tensor<?xi2>
// input: 0 : i2
// input: 1 : i2
// input: -2 : i2
// expected: [1, 1] : tensor<?xi2>
// actual: undefined behaviour
// note: the first wrong step is by the pattern ForOpTensorCastFolder
//
// before: func.func @carried_cast(%arg0: tensor<1xi2>, %arg1: tensor<?xi2>, %arg2: i2, %arg3: i2, %arg4: i2) -> tensor<?xi2> {
// before:   %cast = tensor.cast %arg0 : tensor<1xi2> to tensor<?xi2>
// before:   %0 = scf.for %arg5 = %arg4 to %arg2 step %arg3 iter_args(%arg6 = %cast) -> (tensor<?xi2>)  : i2 {
// before:     scf.yield %arg1 : tensor<?xi2>
// before:   }
// before:   return %0 : tensor<?xi2>
// before: }
//
// after: func.func @carried_cast(%arg0: tensor<1xi2>, %arg1: tensor<?xi2>, %arg2: i2, %arg3: i2, %arg4: i2) -> tensor<?xi2> {
// after:   %0 = scf.for %arg5 = %arg4 to %arg2 step %arg3 iter_args(%arg6 = %arg0) -> (tensor<1xi2>)  : i2 {
// after:     %cast_0 = tensor.cast %arg1 : tensor<?xi2> to tensor<1xi2>
// after:     scf.yield %cast_0 : tensor<1xi2>
// after:   }
// after:   %cast = tensor.cast %0 : tensor<1xi2> to tensor<?xi2>
// after:   return %cast : tensor<?xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<1xi2>, tensor<?xi2>, i2, i2, i2) -> tensor<?xi2>, sym_name = "carried_cast"}> ({
// after-generic: ^bb0(%arg0: tensor<1xi2>, %arg1: tensor<?xi2>, %arg2: i2, %arg3: i2, %arg4: i2):
// after-generic:   %0 = "scf.for"(%arg4, %arg2, %arg3, %arg0) ({
// after-generic:   ^bb0(%arg5: i2, %arg6: tensor<1xi2>):
// after-generic:     %1 = "tensor.cast"(%arg1) : (tensor<?xi2>) -> tensor<1xi2>
// after-generic:     "scf.yield"(%1) : (tensor<1xi2>) -> ()
// after-generic:   }) : (i2, i2, i2, tensor<1xi2>) -> tensor<1xi2>
// after-generic:   %2 = "tensor.cast"(%0) : (tensor<1xi2>) -> tensor<?xi2>
// after-generic:   "func.return"(%2) : (tensor<?xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<1xi2>, %arg1: tensor<?xi2>, %arg2: i2, %arg3: i2, %arg4: i2):
  %0 = "tensor.cast"(%arg0) : (tensor<1xi2>) -> tensor<?xi2>
  %1 = "scf.for"(%arg4, %arg2, %arg3, %0) ({
  ^bb0(%arg5: i2, %arg6: tensor<?xi2>):
    "scf.yield"(%arg1) : (tensor<?xi2>) -> ()
  }) : (i2, i2, i2, tensor<?xi2>) -> tensor<?xi2>
  "func.return"(%1) : (tensor<?xi2>) -> ()
}) {function_type = (tensor<1xi2>, tensor<?xi2>, i2, i2, i2) -> tensor<?xi2>, sym_name = "carried_cast"} : () -> ()
