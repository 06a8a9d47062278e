// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: 1 : i32
// expected: (1, 0) : !spirv.struct<(i32, i32)>
// actual: (0, 1) : !spirv.struct<(i32, i32)>
// detail: result 0 is 1 in the input and 0 in the output
// note: the first wrong step is by the pattern IAddCarryFold
//
// before: func.func @f(%arg0: i32) -> !spirv.struct<(i32, i32)> {
// before:   %cst0_i32 = spirv.Constant 0 : i32
// before:   %0 = spirv.IAddCarry %arg0, %cst0_i32 : !spirv.struct<(i32, i32)>
// before:   return %0 : !spirv.struct<(i32, i32)>
// before: }
//
// after: func.func @f(%arg0: i32) -> !spirv.struct<(i32, i32)> {
// after:   %cst0_i32 = spirv.Constant 0 : i32
// after:   %0 = spirv.CompositeConstruct %cst0_i32, %arg0 : (i32, i32) -> !spirv.struct<(i32, i32)>
// after:   return %0 : !spirv.struct<(i32, i32)>
// after: }
//
// after-generic: "func.func"() <{function_type = (i32) -> !spirv.struct<(i32, i32)>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i32):
// after-generic:   %0 = "spirv.Constant"() <{value = 0 : i32}> : () -> i32
// after-generic:   %1 = "spirv.CompositeConstruct"(%0, %arg0) : (i32, i32) -> !spirv.struct<(i32, i32)>
// after-generic:   "func.return"(%1) : (!spirv.struct<(i32, i32)>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i32):
  %0 = "spirv.Constant"() <{value = 0 : i32}> : () -> i32
  %1 = "spirv.IAddCarry"(%arg0, %0) : (i32, i32) -> !spirv.struct<(i32, i32)>
  "func.return"(%1) : (!spirv.struct<(i32, i32)>) -> ()
}) {function_type = (i32) -> !spirv.struct<(i32, i32)>, sym_name = "f"} : () -> ()
