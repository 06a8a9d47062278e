// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-spirv-to-llvm
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-spirv-to-llvm
// release: 22
// reason: the engine died of SIGSEGV in mlir::LLVM::ExtractValueOp::verifyInvariantsImpl
// key: mlir::LLVM::isCompatibleOuterType < +e99 < mlir::LLVM::ExtractValueOp::verifyInvariantsImpl < +d4f
//
// before: func.func @f(%arg0: !spirv.struct<(vector<2xi32>, i32)>) -> i32 {
// before:   %0 = spirv.CompositeExtract %arg0[0 : i32, 0 : i32] : !spirv.struct<(vector<2xi32>, i32)>
// before:   return %0 : i32
// before: }

"func.func"() ({
^bb0(%arg0: !spirv.struct<(vector<2xi32>, i32)>):
  %0 = "spirv.CompositeExtract"(%arg0) <{indices = [0 : i32, 0 : i32]}> : (!spirv.struct<(vector<2xi32>, i32)>) -> i32
  "func.return"(%0) : (i32) -> ()
}) {function_type = (!spirv.struct<(vector<2xi32>, i32)>) -> i32, sym_name = "f"} : () -> ()
