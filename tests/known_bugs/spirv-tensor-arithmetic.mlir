// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-arith-to-spirv
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-arith-to-spirv
// release: 22
// reason: the output fails the verifier: 'spirv.IAdd' op operand #0 must be 8/16/32/64-bit integer or fixed-length vector of 8/16/32/64-bit integer values of length 2/3/4/8/16 or Cooperative Matrix of 8/16/32/64-bit integer values, but got '!spirv.array<1 x i32>'
// key: 'spirv.IAdd' op operand _ must be _/_/_/_-bit integer or fixed-length vector of _/_/_/_-bit integer values of length _/_/_/_/_ or Cooperative Matrix of _/_/_/_-bit integer values, but got _
//
// before: func.func @f(%arg0: tensor<i8>, %arg1: tensor<i8>) -> tensor<i8> {
// before:   %0 = arith.addi %arg0, %arg1 : tensor<i8>
// before:   return %0 : tensor<i8>
// before: }
//
// after: func.func @f(%arg0: tensor<i8>, %arg1: tensor<i8>) -> tensor<i8> {
// after:   %0 = builtin.unrealized_conversion_cast %arg1 : tensor<i8> -> !spirv.array<1 x i32>
// after:   %1 = builtin.unrealized_conversion_cast %arg0 : tensor<i8> -> !spirv.array<1 x i32>
// after:   %2 = spirv.IAdd %1, %0 : !spirv.array<1 x i32>
// after:   %3 = builtin.unrealized_conversion_cast %2 : !spirv.array<1 x i32> -> tensor<i8>
// after:   return %3 : tensor<i8>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<i8>, %arg1: tensor<i8>):
  %0 = "arith.addi"(%arg0, %arg1) : (tensor<i8>, tensor<i8>) -> tensor<i8>
  "func.return"(%0) : (tensor<i8>) -> ()
}) {function_type = (tensor<i8>, tensor<i8>) -> tensor<i8>, sym_name = "f"} : () -> ()
