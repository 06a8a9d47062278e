// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-index-to-spirv
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-index-to-spirv
// release: 22
// input: -2147483648 : index
// input: 5 : index
// expected: -429496729 : index
// actual: 429496729 : index
// detail: index is 32 bits wide
//
// before: func.func @f(%arg0: index, %arg1: index) -> index {
// before:   %0 = index.ceildivs %arg0, %arg1
// before:   return %0 : index
// before: }
//
// after: func.func @f(%arg0: index, %arg1: index) -> index {
// after:   %0 = builtin.unrealized_conversion_cast %arg1 : index to i32
// after:   %1 = builtin.unrealized_conversion_cast %arg0 : index to i32
// after:   %cst0_i32 = spirv.Constant 0 : i32
// after:   %cst1_i32 = spirv.Constant 1 : i32
// after:   %cst-1_i32 = spirv.Constant -1 : i32
// after:   %2 = spirv.SGreaterThan %0, %cst0_i32 : i32
// after:   %3 = spirv.Select %2, %cst-1_i32, %cst1_i32 : i1, i32
// after:   %4 = spirv.IAdd %1, %3 : i32
// after:   %5 = spirv.SDiv %4, %0 : i32
// after:   %6 = spirv.IAdd %5, %cst1_i32 : i32
// after:   %7 = spirv.ISub %cst0_i32, %1 : i32
// after:   %8 = spirv.SDiv %7, %0 : i32
// after:   %9 = spirv.ISub %cst0_i32, %8 : i32
// after:   %10 = spirv.SGreaterThan %1, %cst0_i32 : i32
// after:   %11 = spirv.LogicalEqual %10, %2 : i1
// after:   %12 = spirv.INotEqual %1, %cst0_i32 : i32
// after:   %13 = spirv.LogicalAnd %11, %12 : i1
// after:   %14 = spirv.Select %13, %6, %9 : i1, i32
// after:   %15 = builtin.unrealized_conversion_cast %14 : i32 to index
// after:   return %15 : index
// after: }
//
// after-generic: "func.func"() <{function_type = (index, index) -> index, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: index):
// after-generic:   %0 = "builtin.unrealized_conversion_cast"(%arg1) : (index) -> i32
// after-generic:   %1 = "builtin.unrealized_conversion_cast"(%arg0) : (index) -> i32
// after-generic:   %2 = "spirv.Constant"() <{value = 0 : i32}> : () -> i32
// after-generic:   %3 = "spirv.Constant"() <{value = 1 : i32}> : () -> i32
// after-generic:   %4 = "spirv.Constant"() <{value = -1 : i32}> : () -> i32
// after-generic:   %5 = "spirv.SGreaterThan"(%0, %2) : (i32, i32) -> i1
// after-generic:   %6 = "spirv.Select"(%5, %4, %3) : (i1, i32, i32) -> i32
// after-generic:   %7 = "spirv.IAdd"(%1, %6) : (i32, i32) -> i32
// after-generic:   %8 = "spirv.SDiv"(%7, %0) : (i32, i32) -> i32
// after-generic:   %9 = "spirv.IAdd"(%8, %3) : (i32, i32) -> i32
// after-generic:   %10 = "spirv.ISub"(%2, %1) : (i32, i32) -> i32
// after-generic:   %11 = "spirv.SDiv"(%10, %0) : (i32, i32) -> i32
// after-generic:   %12 = "spirv.ISub"(%2, %11) : (i32, i32) -> i32
// after-generic:   %13 = "spirv.SGreaterThan"(%1, %2) : (i32, i32) -> i1
// after-generic:   %14 = "spirv.LogicalEqual"(%13, %5) : (i1, i1) -> i1
// after-generic:   %15 = "spirv.INotEqual"(%1, %2) : (i32, i32) -> i1
// after-generic:   %16 = "spirv.LogicalAnd"(%14, %15) : (i1, i1) -> i1
// after-generic:   %17 = "spirv.Select"(%16, %9, %12) : (i1, i32, i32) -> i32
// after-generic:   %18 = "builtin.unrealized_conversion_cast"(%17) : (i32) -> index
// after-generic:   "func.return"(%18) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index):
  %0 = "index.ceildivs"(%arg0, %arg1) : (index, index) -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (index, index) -> index, sym_name = "f"} : () -> ()
