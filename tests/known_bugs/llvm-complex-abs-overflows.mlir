// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-to-llvm
// release: 22
// seed: 1
// input: (1.0 (0x3F800000), 1e+24 (0x6753C21C)) : complex<f32>
// expected: 1e+24 (0x6753C21C) : f32
// actual: inf (0x7F800000) : f32
//
// before: func.func @f(%arg0: complex<f32>) -> f32 {
// before:   %0 = complex.abs %arg0 : complex<f32>
// before:   return %0 : f32
// before: }
//
// after: llvm.func @f(%arg0: !llvm.struct<(f32, f32)>) -> f32 {
// after:   %0 = llvm.extractvalue %arg0[0] : !llvm.struct<(f32, f32)> 
// after:   %1 = llvm.extractvalue %arg0[1] : !llvm.struct<(f32, f32)> 
// after:   %2 = llvm.fmul %0, %0 : f32
// after:   %3 = llvm.fmul %1, %1 : f32
// after:   %4 = llvm.fadd %2, %3 : f32
// after:   %5 = llvm.intr.sqrt(%4) : (f32) -> f32
// after:   llvm.return %5 : f32
// after: }
//
// after-generic: "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<f32 (struct<(f32, f32)>)>, linkage = #llvm.linkage<external>, sym_name = "f", visibility_ = 0 : i64}> ({
// after-generic: ^bb0(%arg0: !llvm.struct<(f32, f32)>):
// after-generic:   %0 = "llvm.extractvalue"(%arg0) <{position = array<i64: 0>}> : (!llvm.struct<(f32, f32)>) -> f32
// after-generic:   %1 = "llvm.extractvalue"(%arg0) <{position = array<i64: 1>}> : (!llvm.struct<(f32, f32)>) -> f32
// after-generic:   %2 = "llvm.fmul"(%0, %0) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, f32) -> f32
// after-generic:   %3 = "llvm.fmul"(%1, %1) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, f32) -> f32
// after-generic:   %4 = "llvm.fadd"(%2, %3) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, f32) -> f32
// after-generic:   %5 = "llvm.intr.sqrt"(%4) <{fastmathFlags = #llvm.fastmath<none>}> : (f32) -> f32
// after-generic:   "llvm.return"(%5) : (f32) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: complex<f32>):
  %0 = "complex.abs"(%arg0) : (complex<f32>) -> f32
  "func.return"(%0) : (f32) -> ()
}) {function_type = (complex<f32>) -> f32, sym_name = "f"} : () -> ()
