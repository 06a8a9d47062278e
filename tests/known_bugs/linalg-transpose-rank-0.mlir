// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// syntax: as given
// reason: the engine died of SIGSEGV in mlir::linalg::TransposeOp::getIndexingMaps
// key: mlir::AffineMap::getContext < mlir::AffineMapAttr::get < mlir::Builder::getAffineMapArrayAttr < mlir::linalg::TransposeOp::getIndexingMaps
//
// before: func.func @f(%a: tensor<i8>, %b: tensor<i8>) -> tensor<i8> {
// before:   %0 = linalg.transpose ins(%a: tensor<i8>) outs(%b: tensor<i8>) permutation = []
// before:   return %0 : tensor<i8>
// before: }

func.func @f(%a: tensor<i8>, %b: tensor<i8>) -> tensor<i8> {
  %0 = linalg.transpose ins(%a: tensor<i8>) outs(%b: tensor<i8>) permutation = []
  return %0 : tensor<i8>
}