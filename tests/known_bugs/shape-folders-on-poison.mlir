// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 12
// reason: the engine died of SIGSEGV
// key: died of SIGSEGV
// culprit: folder shape.concat
//
// before: func.func @f() -> !shape.shape {
// before:   %0 = ub.poison : !shape.shape
// before:   %1 = shape.const_shape [0, 0, 0] : tensor<3xindex>
// before:   %2 = shape.concat %1, %0 : tensor<3xindex>, !shape.shape -> !shape.shape
// before:   return %2 : !shape.shape
// before: }

"func.func"() ({
  %0 = "ub.poison"() {value = #ub.poison} : () -> !shape.shape
  %1 = "shape.const_shape"() {shape = dense<0> : tensor<3xindex>} : () -> tensor<3xindex>
  %2 = "shape.concat"(%1, %0) : (tensor<3xindex>, !shape.shape) -> !shape.shape
  "func.return"(%2) : (!shape.shape) -> ()
}) {function_type = () -> !shape.shape, sym_name = "f"} : () -> ()
