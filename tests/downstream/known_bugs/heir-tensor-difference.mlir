// RUN: heir-opt %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: heir-opt
// version: 24.0.0git
// pipeline: --canonicalize
// release: 24
// seed: 1
// reason: the engine died of SIGSEGV in the frame at +267
// key: +267 < +fc4 < +62a < +611
//
// before: !Z65537_i32 = !mod_arith.int<65537 : i32>
// before: func.func @f(%arg0: tensor<!Z65537_i32>, %arg1: tensor<!Z65537_i32>) -> tensor<!Z65537_i32> {
// before:   %0 = mod_arith.sub %arg0, %arg1 : tensor<!Z65537_i32>
// before:   %1 = mod_arith.sub %0, %arg0 : tensor<!Z65537_i32>
// before:   return %1 : tensor<!Z65537_i32>
// before: }

"func.func"() ({
^bb0(%arg0: tensor<!mod_arith.int<65537 : i32>>, %arg1: tensor<!mod_arith.int<65537 : i32>>):
  %0 = "mod_arith.sub"(%arg0, %arg1) : (tensor<!mod_arith.int<65537 : i32>>, tensor<!mod_arith.int<65537 : i32>>) -> tensor<!mod_arith.int<65537 : i32>>
  %1 = "mod_arith.sub"(%0, %arg0) : (tensor<!mod_arith.int<65537 : i32>>, tensor<!mod_arith.int<65537 : i32>>) -> tensor<!mod_arith.int<65537 : i32>>
  "func.return"(%1) : (tensor<!mod_arith.int<65537 : i32>>) -> ()
}) {function_type = (tensor<!mod_arith.int<65537 : i32>>, tensor<!mod_arith.int<65537 : i32>>) -> tensor<!mod_arith.int<65537 : i32>>, sym_name = "f"} : () -> ()
