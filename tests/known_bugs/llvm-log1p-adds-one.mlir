// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-to-llvm
// release: 22
// seed: 101
// input: -0.0 (0x80000000) : f32
// expected: -0.0 (0x80000000) : f32
// actual: 0.0 (0x00000000) : f32
//
// before: func.func @f(%arg0: f32) -> f32 {
// before:   %0 = math.log1p %arg0 : f32
// before:   return %0 : f32
// before: }
//
// after: llvm.func @f(%arg0: f32) -> f32 {
// after:   %0 = llvm.mlir.constant(1.000000e+00 : f32) : f32
// after:   %1 = llvm.fadd %0, %arg0 : f32
// after:   %2 = llvm.intr.log(%1) : (f32) -> f32
// after:   llvm.return %2 : f32
// after: }
//
// after-generic: "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<f32 (f32)>, linkage = #llvm.linkage<external>, sym_name = "f", visibility_ = 0 : i64}> ({
// after-generic: ^bb0(%arg0: f32):
// after-generic:   %0 = "llvm.mlir.constant"() <{value = 0x3F800000 : f32}> : () -> f32
// after-generic:   %1 = "llvm.fadd"(%0, %arg0) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, f32) -> f32
// after-generic:   %2 = "llvm.intr.log"(%1) <{fastmathFlags = #llvm.fastmath<none>}> : (f32) -> f32
// after-generic:   "llvm.return"(%2) : (f32) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: f32):
  %0 = "math.log1p"(%arg0) : (f32) -> f32
  "func.return"(%0) : (f32) -> ()
}) {function_type = (f32) -> f32, sym_name = "f"} : () -> ()
