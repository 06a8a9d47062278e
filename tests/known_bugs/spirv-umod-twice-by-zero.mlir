// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 12
// reason: the engine died of SIGFPE in llvm::APInt::urem
// key: llvm::APInt::urem < +1bf < +ea7
// culprit: pattern UModSimplification
// culprit-op: spirv.UMod
//
// before: func.func @f(%arg0: i8) -> i8 {
// before:   %c0_i8 = arith.constant 0 : i8
// before:   %0 = spirv.UMod %arg0, %c0_i8 : i8
// before:   %1 = spirv.UMod %0, %c0_i8 : i8
// before:   return %1 : i8
// before: }

"func.func"() ({
^bb0(%arg0: i8):
  %0 = "arith.constant"() {value = 0 : i8} : () -> i8
  %1 = "spirv.UMod"(%arg0, %0) : (i8, i8) -> i8
  %2 = "spirv.UMod"(%1, %0) : (i8, i8) -> i8
  "func.return"(%2) : (i8) -> ()
}) {function_type = (i8) -> i8, sym_name = "f"} : () -> ()
