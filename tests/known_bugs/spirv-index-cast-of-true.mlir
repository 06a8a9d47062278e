// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-arith-to-spirv
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-arith-to-spirv
// release: 22
// input: true : i1
// expected: -1 : index
// actual: 1 : index
// detail: index is 32 bits wide
//
// before: func.func @f(%arg0: i1) -> index {
// before:   %0 = arith.index_cast %arg0 : i1 to index
// before:   return %0 : index
// before: }
//
// after: func.func @f(%arg0: i1) -> index {
// after:   %cst0_i32 = spirv.Constant 0 : i32
// after:   %cst1_i32 = spirv.Constant 1 : i32
// after:   %0 = spirv.Select %arg0, %cst1_i32, %cst0_i32 : i1, i32
// after:   %1 = builtin.unrealized_conversion_cast %0 : i32 to index
// after:   return %1 : index
// after: }
//
// after-generic: "func.func"() <{function_type = (i1) -> index, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i1):
// after-generic:   %0 = "spirv.Constant"() <{value = 0 : i32}> : () -> i32
// after-generic:   %1 = "spirv.Constant"() <{value = 1 : i32}> : () -> i32
// after-generic:   %2 = "spirv.Select"(%arg0, %1, %0) : (i1, i32, i32) -> i32
// after-generic:   %3 = "builtin.unrealized_conversion_cast"(%2) : (i32) -> index
// after-generic:   "func.return"(%3) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i1):
  %0 = "arith.index_cast"(%arg0) : (i1) -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (i1) -> index, sym_name = "f"} : () -> ()
