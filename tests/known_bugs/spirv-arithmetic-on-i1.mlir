// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-arith-to-spirv
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-arith-to-spirv
// release: 22
// seed: 101
// reason: the output fails the verifier: 'spirv.IMul' op operand #0 must be 8/16/32/64-bit integer or fixed-length vector of 8/16/32/64-bit integer values of length 2/3/4/8/16 or Cooperative Matrix of 8/16/32/64-bit integer values, but got 'i1'
// key: 'spirv.IMul' op operand _ must be _/_/_/_-bit integer or fixed-length vector of _/_/_/_-bit integer values of length _/_/_/_/_ or Cooperative Matrix of _/_/_/_-bit integer values, but got _
//
// before: func.func @f(%arg0: i1, %arg1: i1) -> i1 {
// before:   %0 = arith.muli %arg0, %arg1 : i1
// before:   return %0 : i1
// before: }
//
// after: func.func @f(%arg0: i1, %arg1: i1) -> i1 {
// after:   %0 = spirv.IMul %arg0, %arg1 : i1
// after:   return %0 : i1
// after: }

"func.func"() ({
^bb0(%arg0: i1, %arg1: i1):
  %0 = "arith.muli"(%arg0, %arg1) : (i1, i1) -> i1
  "func.return"(%0) : (i1) -> ()
}) {function_type = (i1, i1) -> i1, sym_name = "f"} : () -> ()
