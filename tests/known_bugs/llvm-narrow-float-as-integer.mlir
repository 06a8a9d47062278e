// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-arith-to-llvm
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-arith-to-llvm
// release: 22
// seed: 1
// reason: the output fails the verifier: 'llvm.sitofp' op result #0 must be floating point LLVM type or LLVM dialect-compatible vector of floating point LLVM type, but got 'i6'
// key: 'llvm.sitofp' op result _ must be floating point LLVM type or LLVM dialect-compatible vector of floating point LLVM type, but got _
//
// before: func.func @f(%arg0: i2) -> f6E2M3FN {
// before:   %0 = arith.sitofp %arg0 : i2 to f6E2M3FN
// before:   return %0 : f6E2M3FN
// before: }
//
// after: func.func @f(%arg0: i2) -> f6E2M3FN {
// after:   %0 = llvm.sitofp %arg0 : i2 -> i6
// after:   %1 = builtin.unrealized_conversion_cast %0 : i6 -> f6E2M3FN
// after:   return %1 : f6E2M3FN
// after: }

"func.func"() ({
^bb0(%arg0: i2):
  %0 = "arith.sitofp"(%arg0) : (i2) -> f6E2M3FN
  "func.return"(%0) : (f6E2M3FN) -> ()
}) {function_type = (i2) -> f6E2M3FN, sym_name = "f"} : () -> ()
