// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: 0 : i2
// input: 1 : i2
// expected: 1 : i2
// actual: 0 : i2
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: i2, %arg1: i2) -> i2 {
// before:   %0 = affine.for %arg2 = -9223372036854775807 to 3 step 9223372036854775807 iter_args(%arg3 = %arg0) -> (i2) {
// before:     affine.yield %arg1 : i2
// before:   }
// before:   return %0 : i2
// before: }
//
// after: func.func @f(%arg0: i2, %arg1: i2) -> i2 {
// after:   return %arg0 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (i2, i2) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i2, %arg1: i2):
// after-generic:   "func.return"(%arg0) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i2, %arg1: i2):
  %0 = "affine.for"(%arg0) <{lowerBoundMap = affine_map<() -> (-9223372036854775807)>, operandSegmentSizes = array<i32: 0, 0, 1>, step = 9223372036854775807 : index, upperBoundMap = affine_map<() -> (3)>}> ({
  ^bb0(%arg2: index, %arg3: i2):
    "affine.yield"(%arg1) : (i2) -> ()
  }) : (i2) -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = (i2, i2) -> i2, sym_name = "f"} : () -> ()
