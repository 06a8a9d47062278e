// RUN: mlir-opt-22 %s --allow-unregistered-dialect --sccp
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --sccp
// release: 22
// input: 1 : i2
// input: 1 : i2
// input: 1 : i2
// input: 0 : i2
// input: -2 : i2
// input: 1 : i2
// expected: 1 : i2
// actual: 0 : i2
//
// before: func.func @f(%arg0: i2, %arg1: i2, %arg2: i2, %arg3: i2, %arg4: i2, %arg5: i2) -> i2 {
// before:   %c0_i2 = arith.constant 0 : i2
// before:   %0:2 = scf.for %arg6 = %arg4 to %arg3 step %arg2 iter_args(%arg7 = %c0_i2, %arg8 = %arg5) -> (i2, i2)  : i2 {
// before:     %1 = arith.addi %arg7, %arg0 : i2
// before:     %2 = arith.subi %1, %arg0 : i2
// before:     scf.yield %arg1, %2 : i2, i2
// before:   }
// before:   return %0#1 : i2
// before: }
//
// after: func.func @f(%arg0: i2, %arg1: i2, %arg2: i2, %arg3: i2, %arg4: i2, %arg5: i2) -> i2 {
// after:   %c0_i2 = arith.constant 0 : i2
// after:   %0:2 = scf.for %arg6 = %arg4 to %arg3 step %arg2 iter_args(%arg7 = %c0_i2, %arg8 = %arg5) -> (i2, i2)  : i2 {
// after:     %1 = arith.addi %arg7, %arg0 : i2
// after:     scf.yield %arg1, %c0_i2 : i2, i2
// after:   }
// after:   return %0#1 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (i2, i2, i2, i2, i2, i2) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i2, %arg1: i2, %arg2: i2, %arg3: i2, %arg4: i2, %arg5: i2):
// after-generic:   %0 = "arith.constant"() <{value = 0 : i2}> : () -> i2
// after-generic:   %1, %2 = "scf.for"(%arg4, %arg3, %arg2, %0, %arg5) ({
// after-generic:   ^bb0(%arg6: i2, %arg7: i2, %arg8: i2):
// after-generic:     %3 = "arith.addi"(%arg7, %arg0) : (i2, i2) -> i2
// after-generic:     "scf.yield"(%arg1, %0) : (i2, i2) -> ()
// after-generic:   }) : (i2, i2, i2, i2, i2) -> (i2, i2)
// after-generic:   "func.return"(%2) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i2, %arg1: i2, %arg2: i2, %arg3: i2, %arg4: i2, %arg5: i2):
  %0 = "arith.constant"() <{value = 0 : i2}> : () -> i2
  %1, %2 = "scf.for"(%arg4, %arg3, %arg2, %0, %arg5) ({
  ^bb0(%arg6: i2, %arg7: i2, %arg8: i2):
    %3 = "arith.addi"(%arg7, %arg0) : (i2, i2) -> i2
    %4 = "arith.subi"(%3, %arg0) : (i2, i2) -> i2
    "scf.yield"(%arg1, %4) : (i2, i2) -> ()
  }) : (i2, i2, i2, i2, i2) -> (i2, i2)
  "func.return"(%2) : (i2) -> ()
}) {function_type = (i2, i2, i2, i2, i2, i2) -> i2, sym_name = "f"} : () -> ()
