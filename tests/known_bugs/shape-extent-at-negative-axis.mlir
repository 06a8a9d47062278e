// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 1
// reason: the engine died of SIGSEGV in mlir::shape::GetExtentOp::fold
// key: mlir::DenseElementsAttr::AttributeElementIterator::operator* < mlir::shape::GetExtentOp::fold
//
// before: func.func @f() -> !shape.size {
// before:   %c-1 = arith.constant -1 : index
// before:   %0 = shape.const_shape [0, 0, 1] : !shape.shape
// before:   %1 = shape.get_extent %0, %c-1 : !shape.shape, index -> !shape.size
// before:   return %1 : !shape.size
// before: }

"func.func"() ({
  %0 = "arith.constant"() {value = -1 : index} : () -> index
  %1 = "shape.const_shape"() {shape = dense<[0, 0, 1]> : tensor<3xindex>} : () -> !shape.shape
  %2 = "shape.get_extent"(%1, %0) : (!shape.shape, index) -> !shape.size
  "func.return"(%2) : (!shape.size) -> ()
}) {function_type = () -> !shape.size, sym_name = "f"} : () -> ()
