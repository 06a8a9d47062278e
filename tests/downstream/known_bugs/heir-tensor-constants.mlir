// RUN: heir-opt %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: hang
// engine: heir-opt
// version: 24.0.0git
// pipeline: --canonicalize
// release: 24
// seed: 1
// reason: the engine did not finish
//
// before: !Z2_i32 = !mod_arith.int<2 : i32>
// before: func.func @f() -> tensor<2x4x!Z2_i32> {
// before:   %0 = mod_arith.constant dense<0> : tensor<2x4x!Z2_i32>
// before:   %1 = mod_arith.add %0, %0 : tensor<2x4x!Z2_i32>
// before:   %2 = mod_arith.sub %1, %0 : tensor<2x4x!Z2_i32>
// before:   return %2 : tensor<2x4x!Z2_i32>
// before: }

"func.func"() ({
  %0 = "mod_arith.constant"() {value = dense<0> : tensor<2x4xi32>} : () -> tensor<2x4x!mod_arith.int<2 : i32>>
  %1 = "mod_arith.add"(%0, %0) : (tensor<2x4x!mod_arith.int<2 : i32>>, tensor<2x4x!mod_arith.int<2 : i32>>) -> tensor<2x4x!mod_arith.int<2 : i32>>
  %2 = "mod_arith.sub"(%1, %0) : (tensor<2x4x!mod_arith.int<2 : i32>>, tensor<2x4x!mod_arith.int<2 : i32>>) -> tensor<2x4x!mod_arith.int<2 : i32>>
  "func.return"(%2) : (tensor<2x4x!mod_arith.int<2 : i32>>) -> ()
}) {function_type = () -> tensor<2x4x!mod_arith.int<2 : i32>>, sym_name = "f"} : () -> ()
