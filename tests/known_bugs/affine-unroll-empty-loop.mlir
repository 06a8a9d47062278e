// RUN: mlir-opt-22 %s --allow-unregistered-dialect '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=4}))'
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=4}))'
// release: 22
// input: -10 : index
// input: -2 : i2
// input: 0 : i2
// input: 1 : i2
// expected: -2 : i2
// actual: 1 : i2
//
// before: func.func @f(%arg0: index, %arg1: i2, %arg2: i2, %arg3: i2) -> i2 {
// before:   %0 = affine.for %arg4 = 0 to %arg0 iter_args(%arg5 = %arg1) -> (i2) {
// before:     %1 = arith.addi %arg2, %arg3 : i2
// before:     affine.yield %1 : i2
// before:   }
// before:   return %0 : i2
// before: }
//
// after: #map = affine_map<()[s0] -> ((s0 floordiv 4) * 4)>
// after: func.func @f(%arg0: index, %arg1: i2, %arg2: i2, %arg3: i2) -> i2 {
// after:   %0 = affine.for %arg4 = 0 to #map()[%arg0] step 4 iter_args(%arg5 = %arg1) -> (i2) {
// after:     %2 = arith.addi %arg2, %arg3 : i2
// after:     %3 = arith.addi %arg2, %arg3 : i2
// after:     %4 = arith.addi %arg2, %arg3 : i2
// after:     %5 = arith.addi %arg2, %arg3 : i2
// after:     affine.yield %5 : i2
// after:   }
// after:   %1 = affine.for %arg4 = #map()[%arg0] to %arg0 iter_args(%arg5 = %0) -> (i2) {
// after:     %2 = arith.addi %arg2, %arg3 : i2
// after:     affine.yield %2 : i2
// after:   }
// after:   return %1 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (index, i2, i2, i2) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: i2, %arg2: i2, %arg3: i2):
// after-generic:   %0 = "affine.for"(%arg0, %arg1) <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 1, 1>, step = 4 : index, upperBoundMap = affine_map<()[s0] -> ((s0 floordiv 4) * 4)>}> ({
// after-generic:   ^bb0(%arg4: index, %arg5: i2):
// after-generic:     %1 = "arith.addi"(%arg2, %arg3) : (i2, i2) -> i2
// after-generic:     %2 = "arith.addi"(%arg2, %arg3) : (i2, i2) -> i2
// after-generic:     %3 = "arith.addi"(%arg2, %arg3) : (i2, i2) -> i2
// after-generic:     %4 = "arith.addi"(%arg2, %arg3) : (i2, i2) -> i2
// after-generic:     "affine.yield"(%4) : (i2) -> ()
// after-generic:   }) : (index, i2) -> i2
// after-generic:   %5 = "affine.for"(%arg0, %arg0, %0) <{lowerBoundMap = affine_map<()[s0] -> ((s0 floordiv 4) * 4)>, operandSegmentSizes = array<i32: 1, 1, 1>, step = 1 : index, upperBoundMap = affine_map<()[s0] -> (s0)>}> ({
// after-generic:   ^bb0(%arg6: index, %arg7: i2):
// after-generic:     %6 = "arith.addi"(%arg2, %arg3) : (i2, i2) -> i2
// after-generic:     "affine.yield"(%6) : (i2) -> ()
// after-generic:   }) : (index, index, i2) -> i2
// after-generic:   "func.return"(%5) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: i2, %arg2: i2, %arg3: i2):
  %0 = "affine.for"(%arg0, %arg1) <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 1, 1>, step = 1 : index, upperBoundMap = affine_map<()[s0] -> (s0)>}> ({
  ^bb0(%arg4: index, %arg5: i2):
    %1 = "arith.addi"(%arg2, %arg3) : (i2, i2) -> i2
    "affine.yield"(%1) : (i2) -> ()
  }) : (index, i2) -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = (index, i2, i2, i2) -> i2, sym_name = "f"} : () -> ()
