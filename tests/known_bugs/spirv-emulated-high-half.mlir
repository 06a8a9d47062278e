// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-arith-to-spirv
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-arith-to-spirv
// release: 22
// input: -2 : i2
// input: -2 : i2
// expected: 1 : i2
// actual: 0 : i2
//
// before: func.func @f(%arg0: i2, %arg1: i2) -> i2 {
// before:   %low, %high = arith.mulsi_extended %arg0, %arg1 : i2
// before:   return %high : i2
// before: }
//
// after: func.func @f(%arg0: i2, %arg1: i2) -> i2 {
// after:   %0 = builtin.unrealized_conversion_cast %arg1 : i2 to i32
// after:   %1 = builtin.unrealized_conversion_cast %arg0 : i2 to i32
// after:   %2 = spirv.SMulExtended %1, %0 : !spirv.struct<(i32, i32)>
// after:   %3 = spirv.CompositeExtract %2[0 : i32] : !spirv.struct<(i32, i32)>
// after:   %4 = spirv.CompositeExtract %2[1 : i32] : !spirv.struct<(i32, i32)>
// after:   %5 = builtin.unrealized_conversion_cast %4 : i32 to i2
// after:   return %5 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (i2, i2) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i2, %arg1: i2):
// after-generic:   %0 = "builtin.unrealized_conversion_cast"(%arg1) : (i2) -> i32
// after-generic:   %1 = "builtin.unrealized_conversion_cast"(%arg0) : (i2) -> i32
// after-generic:   %2 = "spirv.SMulExtended"(%1, %0) : (i32, i32) -> !spirv.struct<(i32, i32)>
// after-generic:   %3 = "spirv.CompositeExtract"(%2) <{indices = [0 : i32]}> : (!spirv.struct<(i32, i32)>) -> i32
// after-generic:   %4 = "spirv.CompositeExtract"(%2) <{indices = [1 : i32]}> : (!spirv.struct<(i32, i32)>) -> i32
// after-generic:   %5 = "builtin.unrealized_conversion_cast"(%4) : (i32) -> i2
// after-generic:   "func.return"(%5) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i2, %arg1: i2):
  %0, %1 = "arith.mulsi_extended"(%arg0, %arg1) : (i2, i2) -> (i2, i2)
  "func.return"(%1) : (i2) -> ()
}) {function_type = (i2, i2) -> i2, sym_name = "f"} : () -> ()
