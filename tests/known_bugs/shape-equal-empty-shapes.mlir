// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 12
// culprit: folder shape.shape_eq
// expected: true : i1
// actual: false : i1
//
// before-value: %cst = arith.constant -> [0 lanes]
// before-value: %0 = shape.const_shape -> [0 lanes]
// before-value: %1 = shape.shape_eq -> true
//
// after-value: %false = arith.constant -> false
//
// before: func.func @f() -> i1 {
// before:   %cst = arith.constant dense<0> : tensor<0xindex>
// before:   %0 = shape.const_shape [] : tensor<0xindex>
// before:   %1 = shape.shape_eq %0, %cst : tensor<0xindex>, tensor<0xindex>
// before:   return %1 : i1
// before: }
//
// after: func.func @f() -> i1 {
// after:   %false = arith.constant false
// after:   return %false : i1
// after: }
//
// after-generic: "func.func"() <{function_type = () -> i1, sym_name = "f"}> ({
// after-generic:   %0 = "arith.constant"() <{value = false}> : () -> i1
// after-generic:   "func.return"(%0) : (i1) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "arith.constant"() <{value = dense<0> : tensor<0xindex>}> : () -> tensor<0xindex>
  %1 = "shape.const_shape"() <{shape = dense<> : tensor<0xindex>}> : () -> tensor<0xindex>
  %2 = "shape.shape_eq"(%1, %0) : (tensor<0xindex>, tensor<0xindex>) -> i1
  "func.return"(%2) : (i1) -> ()
}) {function_type = () -> i1, sym_name = "f"} : () -> ()
