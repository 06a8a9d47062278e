// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output fails the verifier: 'spirv.Constant' op cannot have attribute: #ub.poison
// key: 'spirv.Constant' op cannot have attribute: _
// note: the first wrong step is by the pattern MulExtendedFold<mlir::spirv::UMulExtendedOp, false>
//
// before: func.func @f() -> !spirv.struct<(i32, i32)> {
// before:   %0 = ub.poison : i32
// before:   %cst0_i32 = spirv.Constant 0 : i32
// before:   %1 = spirv.UMulExtended %cst0_i32, %0 : !spirv.struct<(i32, i32)>
// before:   return %1 : !spirv.struct<(i32, i32)>
// before: }
//
// after: func.func @f() -> !spirv.struct<(i32, i32)> {
// after:   %c0 = spirv.Constant {value = #ub.poison} : i32
// after:   %0 = spirv.Undef : !spirv.struct<(i32, i32)>
// after:   %1 = spirv.CompositeInsert %c0, %0 {indices = [0 : i32]} : (i32, !spirv.struct<(i32, i32)>) -> !spirv.struct<(i32, i32)>
// after:   %2 = spirv.CompositeInsert %c0, %1 {indices = [1 : i32]} : (i32, !spirv.struct<(i32, i32)>) -> !spirv.struct<(i32, i32)>
// after:   return %2 : !spirv.struct<(i32, i32)>
// after: }

"func.func"() ({
  %0 = "ub.poison"() <{value = #ub.poison}> : () -> i32
  %1 = "spirv.Constant"() <{value = 0 : i32}> : () -> i32
  %2 = "spirv.UMulExtended"(%1, %0) : (i32, i32) -> !spirv.struct<(i32, i32)>
  "func.return"(%2) : (!spirv.struct<(i32, i32)>) -> ()
}) {function_type = () -> !spirv.struct<(i32, i32)>, sym_name = "f"} : () -> ()
