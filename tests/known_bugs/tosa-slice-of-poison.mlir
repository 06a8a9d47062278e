// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the engine died of SIGSEGV in mlir::tosa::SliceOp::fold
// key: mlir::ElementsAttr::isSplat < mlir::tosa::SliceOp::fold
//
// before: func.func @f() -> tensor<1xi2> {
// before:   %0 = ub.poison : tensor<2xi2>
// before:   %1 = tosa.const_shape  {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
// before:   %2 = tosa.const_shape  {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
// before:   %3 = tosa.slice %0, %1, %2 : (tensor<2xi2>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi2>
// before:   return %3 : tensor<1xi2>
// before: }

"func.func"() ({
  %0 = "ub.poison"() <{value = #ub.poison}> : () -> tensor<2xi2>
  %1 = "tosa.const_shape"() <{values = dense<0> : tensor<1xindex>}> : () -> !tosa.shape<1>
  %2 = "tosa.const_shape"() <{values = dense<0> : tensor<1xindex>}> : () -> !tosa.shape<1>
  %3 = "tosa.slice"(%0, %1, %2) : (tensor<2xi2>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi2>
  "func.return"(%3) : (tensor<1xi2>) -> ()
}) {function_type = () -> tensor<1xi2>, sym_name = "f"} : () -> ()
