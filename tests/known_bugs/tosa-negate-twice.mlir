// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the fold and the lowering of tosa.negate disagree: either may be at fault
// input: [-2] : tensor<1xi2>
// expected: [-1] : tensor<1xi2>
// actual: [-2] : tensor<1xi2>
// detail: lane [0] of result 0 is -1 in the input and -2 in the output
// detail: the fold and the lowering of tosa.negate disagree: either may be at fault
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: tensor<1xi2>) -> tensor<1xi2> {
// before:   %0 = "tosa.const"() <{values = dense<0> : tensor<1xi2>}> : () -> tensor<1xi2>
// before:   %1 = tosa.negate %arg0, %0, %0 : (tensor<1xi2>, tensor<1xi2>, tensor<1xi2>) -> tensor<1xi2>
// before:   %2 = tosa.negate %1, %0, %0 : (tensor<1xi2>, tensor<1xi2>, tensor<1xi2>) -> tensor<1xi2>
// before:   return %2 : tensor<1xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<1xi2>) -> tensor<1xi2> {
// after:   return %arg0 : tensor<1xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<1xi2>) -> tensor<1xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<1xi2>):
// after-generic:   "func.return"(%arg0) : (tensor<1xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<1xi2>):
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi2>}> : () -> tensor<1xi2>
  %1 = "tosa.negate"(%arg0, %0, %0) : (tensor<1xi2>, tensor<1xi2>, tensor<1xi2>) -> tensor<1xi2>
  %2 = "tosa.negate"(%1, %0, %0) : (tensor<1xi2>, tensor<1xi2>, tensor<1xi2>) -> tensor<1xi2>
  "func.return"(%2) : (tensor<1xi2>) -> ()
}) {function_type = (tensor<1xi2>) -> tensor<1xi2>, sym_name = "f"} : () -> ()
