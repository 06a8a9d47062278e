// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-math-to-spirv
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-math-to-spirv
// release: 22
// input: 0 : i2
// expected: -2 : i2
// actual: 0 : i2
//
// before: func.func @f(%arg0: i2) -> i2 {
// before:   %0 = math.ctlz %arg0 : i2
// before:   return %0 : i2
// before: }
//
// after: func.func @f(%arg0: i2) -> i2 {
// after:   %0 = builtin.unrealized_conversion_cast %arg0 : i2 to i32
// after:   %cst1_i32 = spirv.Constant 1 : i32
// after:   %cst31_i32 = spirv.Constant 31 : i32
// after:   %cst32_i32 = spirv.Constant 32 : i32
// after:   %1 = spirv.GL.FindUMsb %0 : i32
// after:   %2 = spirv.ISub %cst31_i32, %1 : i32
// after:   %3 = spirv.ISub %cst32_i32, %0 : i32
// after:   %4 = spirv.ULessThanEqual %0, %cst1_i32 : i32
// after:   %5 = spirv.Select %4, %3, %2 : i1, i32
// after:   %6 = builtin.unrealized_conversion_cast %5 : i32 to i2
// after:   return %6 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (i2) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i2):
// after-generic:   %0 = "builtin.unrealized_conversion_cast"(%arg0) : (i2) -> i32
// after-generic:   %1 = "spirv.Constant"() <{value = 1 : i32}> : () -> i32
// after-generic:   %2 = "spirv.Constant"() <{value = 31 : i32}> : () -> i32
// after-generic:   %3 = "spirv.Constant"() <{value = 32 : i32}> : () -> i32
// after-generic:   %4 = "spirv.GL.FindUMsb"(%0) : (i32) -> i32
// after-generic:   %5 = "spirv.ISub"(%2, %4) : (i32, i32) -> i32
// after-generic:   %6 = "spirv.ISub"(%3, %0) : (i32, i32) -> i32
// after-generic:   %7 = "spirv.ULessThanEqual"(%0, %1) : (i32, i32) -> i1
// after-generic:   %8 = "spirv.Select"(%7, %6, %5) : (i1, i32, i32) -> i32
// after-generic:   %9 = "builtin.unrealized_conversion_cast"(%8) : (i32) -> i2
// after-generic:   "func.return"(%9) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i2):
  %0 = "math.ctlz"(%arg0) : (i2) -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = (i2) -> i2, sym_name = "f"} : () -> ()
