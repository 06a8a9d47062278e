// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-arith-to-spirv
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-arith-to-spirv
// release: 22
// reason: the engine died of SIGSEGV in mlir::Operation::create
// key: mlir::detail::OperandStorage::OperandStorage < mlir::Operation::create < mlir::Operation::create < mlir::Operation::create
//
// before: func.func @f(%arg0: tensor<i8>) -> tensor<i16> {
// before:   %0 = arith.extsi %arg0 : tensor<i8> to tensor<i16>
// before:   return %0 : tensor<i16>
// before: }

"func.func"() ({
^bb0(%arg0: tensor<i8>):
  %0 = "arith.extsi"(%arg0) : (tensor<i8>) -> tensor<i16>
  "func.return"(%0) : (tensor<i16>) -> ()
}) {function_type = (tensor<i8>) -> tensor<i16>, sym_name = "f"} : () -> ()
