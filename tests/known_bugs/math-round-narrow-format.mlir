// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// expected: 1.0 (0x08) : f6E2M3FN
// actual: 0.0 (0x00) : f6E2M3FN
// note: the first wrong step is by a folder
//
// before: func.func @f() -> f6E2M3FN {
// before:   %cst = arith.constant 1.000000e+00 : f6E2M3FN
// before:   %0 = math.floor %cst : f6E2M3FN
// before:   return %0 : f6E2M3FN
// before: }
//
// after: func.func @f() -> f6E2M3FN {
// after:   %cst = arith.constant 0.000000e+00 : f6E2M3FN
// after:   return %cst : f6E2M3FN
// after: }
//
// after-generic: "func.func"() <{function_type = () -> f6E2M3FN, sym_name = "f"}> ({
// after-generic:   %0 = "arith.constant"() <{value = 0x00 : f6E2M3FN}> : () -> f6E2M3FN
// after-generic:   "func.return"(%0) : (f6E2M3FN) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "arith.constant"() <{value = 0x08 : f6E2M3FN}> : () -> f6E2M3FN
  %1 = "math.floor"(%0) : (f6E2M3FN) -> f6E2M3FN
  "func.return"(%1) : (f6E2M3FN) -> ()
}) {function_type = () -> f6E2M3FN, sym_name = "f"} : () -> ()
