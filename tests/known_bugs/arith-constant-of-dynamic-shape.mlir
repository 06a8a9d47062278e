// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output has a constant of dynamic shape, which MLIR cannot read back
// key: a constant of dynamic shape
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: tensor<?xi2>) -> tensor<?xi2> {
// before:   %0 = arith.xori %arg0, %arg0 : tensor<?xi2>
// before:   return %0 : tensor<?xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<?xi2>) -> tensor<?xi2> {
// after:   %c0 = arith.constant dense<0> : tensor<?xi2>
// after:   return %c0 : tensor<?xi2>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<?xi2>):
  %0 = "arith.xori"(%arg0, %arg0) : (tensor<?xi2>, tensor<?xi2>) -> tensor<?xi2>
  "func.return"(%0) : (tensor<?xi2>) -> ()
}) {function_type = (tensor<?xi2>) -> tensor<?xi2>, sym_name = "f"} : () -> ()
