// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 51
// reason: the engine died of SIGSEGV in mlir::tensor::FromElementsOp::fold
// key: llvm::APFloat::Storage::Storage < mlir::DenseElementsAttr::get < mlir::tensor::FromElementsOp::fold
//
// before: func.func @f() -> tensor<complex<f32>> {
// before:   %0 = ub.poison : complex<f32>
// before:   %from_elements = tensor.from_elements %0 : tensor<complex<f32>>
// before:   return %from_elements : tensor<complex<f32>>
// before: }

"func.func"() ({
  %0 = "ub.poison"() {value = #ub.poison} : () -> complex<f32>
  %1 = "tensor.from_elements"(%0) : (complex<f32>) -> tensor<complex<f32>>
  "func.return"(%1) : (tensor<complex<f32>>) -> ()
}) {function_type = () -> tensor<complex<f32>>, sym_name = "f"} : () -> ()
