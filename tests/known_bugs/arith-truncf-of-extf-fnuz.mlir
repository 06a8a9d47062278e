// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: -0.0 (0x8) : f4E2M1FN
// expected: 0.0 (0x0) : f4E2M1FN
// actual: -0.0 (0x8) : f4E2M1FN
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: f4E2M1FN) -> f4E2M1FN {
// before:   %0 = arith.extf %arg0 : f4E2M1FN to f8E4M3FNUZ
// before:   %1 = arith.truncf %0 : f8E4M3FNUZ to f4E2M1FN
// before:   return %1 : f4E2M1FN
// before: }
//
// after: func.func @f(%arg0: f4E2M1FN) -> f4E2M1FN {
// after:   return %arg0 : f4E2M1FN
// after: }
//
// after-generic: "func.func"() <{function_type = (f4E2M1FN) -> f4E2M1FN, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: f4E2M1FN):
// after-generic:   "func.return"(%arg0) : (f4E2M1FN) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: f4E2M1FN):
  %0 = "arith.extf"(%arg0) : (f4E2M1FN) -> f8E4M3FNUZ
  %1 = "arith.truncf"(%0) : (f8E4M3FNUZ) -> f4E2M1FN
  "func.return"(%1) : (f4E2M1FN) -> ()
}) {function_type = (f4E2M1FN) -> f4E2M1FN, sym_name = "f"} : () -> ()
