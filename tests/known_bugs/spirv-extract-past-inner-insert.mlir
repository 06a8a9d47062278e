// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: [1, 1] : vector<2xi32>
// input: ([1, 1], 1) : !spirv.struct<(vector<2xi32>, i32)>
// input: 0 : i32
// expected: [0, 1] : vector<2xi32>
// actual: [1, 1] : vector<2xi32>
// detail: lane [0] of result 0 is 0 in the input and 1 in the output
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: vector<2xi32>, %arg1: !spirv.struct<(vector<2xi32>, i32)>, %arg2: i32) -> vector<2xi32> {
// before:   %0 = spirv.CompositeInsert %arg0, %arg1[0 : i32] : vector<2xi32> into !spirv.struct<(vector<2xi32>, i32)>
// before:   %1 = spirv.CompositeInsert %arg2, %0[0 : i32, 0 : i32] : i32 into !spirv.struct<(vector<2xi32>, i32)>
// before:   %2 = spirv.CompositeExtract %1[0 : i32] : !spirv.struct<(vector<2xi32>, i32)>
// before:   return %2 : vector<2xi32>
// before: }
//
// after: func.func @f(%arg0: vector<2xi32>, %arg1: !spirv.struct<(vector<2xi32>, i32)>, %arg2: i32) -> vector<2xi32> {
// after:   return %arg0 : vector<2xi32>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<2xi32>, !spirv.struct<(vector<2xi32>, i32)>, i32) -> vector<2xi32>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<2xi32>, %arg1: !spirv.struct<(vector<2xi32>, i32)>, %arg2: i32):
// after-generic:   "func.return"(%arg0) : (vector<2xi32>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<2xi32>, %arg1: !spirv.struct<(vector<2xi32>, i32)>, %arg2: i32):
  %0 = "spirv.CompositeInsert"(%arg0, %arg1) <{indices = [0 : i32]}> : (vector<2xi32>, !spirv.struct<(vector<2xi32>, i32)>) -> !spirv.struct<(vector<2xi32>, i32)>
  %1 = "spirv.CompositeInsert"(%arg2, %0) <{indices = [0 : i32, 0 : i32]}> : (i32, !spirv.struct<(vector<2xi32>, i32)>) -> !spirv.struct<(vector<2xi32>, i32)>
  %2 = "spirv.CompositeExtract"(%1) <{indices = [0 : i32]}> : (!spirv.struct<(vector<2xi32>, i32)>) -> vector<2xi32>
  "func.return"(%2) : (vector<2xi32>) -> ()
}) {function_type = (vector<2xi32>, !spirv.struct<(vector<2xi32>, i32)>, i32) -> vector<2xi32>, sym_name = "f"} : () -> ()
