// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 5
// input: 1 : tensor<i4>
// input: -2 : tensor<i2>
// input: 1 : i4
// expected: 2 : tensor<i4>
// actual: -2 : tensor<i4>
// detail: lane [] of result 0 is 2 in the input and -2 in the output
// note: the first wrong step is by the pattern FoldFillWithCopy
//
// before: func.func @f(%arg0: tensor<i4>, %arg1: tensor<i2>, %arg2: i4) -> tensor<i4> {
// before:   %0 = linalg.fill ins(%arg2 : i4) outs(%arg0 : tensor<i4>) -> tensor<i4>
// before:   %1 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg1 : tensor<i2>) outs(%0 : tensor<i4>) -> tensor<i4>
// before:   return %1 : tensor<i4>
// before: }
//
// after: func.func @f(%arg0: tensor<i4>, %arg1: tensor<i2>, %arg2: i4) -> tensor<i4> {
// after:   %0 = linalg.copy ins(%arg1 : tensor<i2>) outs(%arg0 : tensor<i4>) -> tensor<i4>
// after:   return %0 : tensor<i4>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<i4>, tensor<i2>, i4) -> tensor<i4>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<i4>, %arg1: tensor<i2>, %arg2: i4):
// after-generic:   %0 = "linalg.copy"(%arg1, %arg0) <{operandSegmentSizes = array<i32: 1, 1>}> ({
// after-generic:   ^bb0(%arg3: i2, %arg4: i4):
// after-generic:     %1 = "arith.extsi"(%arg3) : (i2) -> i4
// after-generic:     "linalg.yield"(%1) : (i4) -> ()
// after-generic:   }) : (tensor<i2>, tensor<i4>) -> tensor<i4>
// after-generic:   "func.return"(%0) : (tensor<i4>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<i4>, %arg1: tensor<i2>, %arg2: i4):
  %0 = "linalg.fill"(%arg2, %arg0) ({
  ^bb0(%arg3: i4, %arg4: i4):
    "linalg.yield"(%arg3) : (i4) -> ()
  }) {operandSegmentSizes = array<i32: 1, 1>} : (i4, tensor<i4>) -> tensor<i4>
  %1 = "linalg.copy"(%arg1, %0) ({
  ^bb0(%arg5: i2, %arg6: i4):
    %2 = "arith.extui"(%arg5) : (i2) -> i4
    "linalg.yield"(%2) : (i4) -> ()
  }) {cast = #linalg.type_fn<cast_unsigned>, operandSegmentSizes = array<i32: 1, 1>} : (tensor<i2>, tensor<i4>) -> tensor<i4>
  "func.return"(%1) : (tensor<i4>) -> ()
}) {function_type = (tensor<i4>, tensor<i2>, i4) -> tensor<i4>, sym_name = "f"} : () -> ()
