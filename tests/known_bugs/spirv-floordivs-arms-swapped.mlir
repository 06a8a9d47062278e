// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-index-to-spirv
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-index-to-spirv
// release: 22
// input: 0 : index
// input: 2 : index
// expected: 0 : index
// actual: -1 : index
// detail: index is 32 bits wide
//
// before: func.func @f(%arg0: index, %arg1: index) -> index {
// before:   %0 = index.floordivs %arg0, %arg1
// before:   return %0 : index
// before: }
//
// after: func.func @f(%arg0: index, %arg1: index) -> index {
// after:   %0 = builtin.unrealized_conversion_cast %arg1 : index to i32
// after:   %1 = builtin.unrealized_conversion_cast %arg0 : index to i32
// after:   %cst0_i32 = spirv.Constant 0 : i32
// after:   %cst1_i32 = spirv.Constant 1 : i32
// after:   %cst-1_i32 = spirv.Constant -1 : i32
// after:   %2 = spirv.SLessThan %0, %cst0_i32 : i32
// after:   %3 = spirv.Select %2, %cst1_i32, %cst-1_i32 : i1, i32
// after:   %4 = spirv.ISub %3, %1 : i32
// after:   %5 = spirv.SDiv %4, %0 : i32
// after:   %6 = spirv.ISub %cst-1_i32, %5 : i32
// after:   %7 = spirv.SDiv %1, %0 : i32
// after:   %8 = spirv.SLessThan %1, %cst0_i32 : i32
// after:   %9 = spirv.LogicalNotEqual %8, %2 : i1
// after:   %10 = spirv.INotEqual %1, %cst0_i32 : i32
// after:   %11 = spirv.LogicalAnd %9, %10 : i1
// after:   %12 = spirv.Select %11, %7, %6 : i1, i32
// after:   %13 = builtin.unrealized_conversion_cast %12 : i32 to index
// after:   return %13 : index
// after: }
//
// after-generic: "func.func"() <{function_type = (index, index) -> index, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: index):
// after-generic:   %0 = "builtin.unrealized_conversion_cast"(%arg1) : (index) -> i32
// after-generic:   %1 = "builtin.unrealized_conversion_cast"(%arg0) : (index) -> i32
// after-generic:   %2 = "spirv.Constant"() <{value = 0 : i32}> : () -> i32
// after-generic:   %3 = "spirv.Constant"() <{value = 1 : i32}> : () -> i32
// after-generic:   %4 = "spirv.Constant"() <{value = -1 : i32}> : () -> i32
// after-generic:   %5 = "spirv.SLessThan"(%0, %2) : (i32, i32) -> i1
// after-generic:   %6 = "spirv.Select"(%5, %3, %4) : (i1, i32, i32) -> i32
// after-generic:   %7 = "spirv.ISub"(%6, %1) : (i32, i32) -> i32
// after-generic:   %8 = "spirv.SDiv"(%7, %0) : (i32, i32) -> i32
// after-generic:   %9 = "spirv.ISub"(%4, %8) : (i32, i32) -> i32
// after-generic:   %10 = "spirv.SDiv"(%1, %0) : (i32, i32) -> i32
// after-generic:   %11 = "spirv.SLessThan"(%1, %2) : (i32, i32) -> i1
// after-generic:   %12 = "spirv.LogicalNotEqual"(%11, %5) : (i1, i1) -> i1
// after-generic:   %13 = "spirv.INotEqual"(%1, %2) : (i32, i32) -> i1
// after-generic:   %14 = "spirv.LogicalAnd"(%12, %13) : (i1, i1) -> i1
// after-generic:   %15 = "spirv.Select"(%14, %10, %9) : (i1, i32, i32) -> i32
// after-generic:   %16 = "builtin.unrealized_conversion_cast"(%15) : (i32) -> index
// after-generic:   "func.return"(%16) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index):
  %0 = "index.floordivs"(%arg0, %arg1) : (index, index) -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (index, index) -> index, sym_name = "f"} : () -> ()
