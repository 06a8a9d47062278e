// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: 0 : i2
// input: 1 : i2
// input: 1 : i2
// expected: 1 : i2
// actual: 0 : i2
// note: the first wrong step is by the pattern SimplifyTrivialLoops
//
// before: func.func @f(%arg0: i2, %arg1: i2, %arg2: i2) -> i2 {
// before:   %c-1_i2 = arith.constant -1 : i2
// before:   %c1_i2 = arith.constant 1 : i2
// before:   %0 = scf.for %arg3 = %c-1_i2 to %c1_i2 step %arg2 iter_args(%arg4 = %arg0) -> (i2)  : i2 {
// before:     scf.yield %arg1 : i2
// before:   }
// before:   return %0 : i2
// before: }
//
// after: func.func @f(%arg0: i2, %arg1: i2, %arg2: i2) -> i2 {
// after:   return %arg0 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (i2, i2, i2) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i2, %arg1: i2, %arg2: i2):
// after-generic:   "func.return"(%arg0) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i2, %arg1: i2, %arg2: i2):
  %0 = "arith.constant"() <{value = -1 : i2}> : () -> i2
  %1 = "arith.constant"() <{value = 1 : i2}> : () -> i2
  %2 = "scf.for"(%0, %1, %arg2, %arg0) ({
  ^bb0(%arg3: i2, %arg4: i2):
    "scf.yield"(%arg1) : (i2) -> ()
  }) : (i2, i2, i2, i2) -> i2
  "func.return"(%2) : (i2) -> ()
}) {function_type = (i2, i2, i2) -> i2, sym_name = "f"} : () -> ()
