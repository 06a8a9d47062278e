// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the engine died of SIGSEGV in mlir::arith::AndIOp::fold
// key: llvm::APInt::andAssignSlowCase < +2e7 < mlir::arith::AndIOp::fold
//
// before: func.func @f() -> tensor<2xindex> {
// before:   %cst = arith.constant sparse<0, 32767> : tensor<2xindex>
// before:   %cst_0 = arith.constant sparse<1, -1> : tensor<2xindex>
// before:   %0 = arith.andi %cst, %cst_0 : tensor<2xindex>
// before:   return %0 : tensor<2xindex>
// before: }

"func.func"() <{function_type = () -> tensor<2xindex>, sym_name = "f"}> ({
  %0 = "arith.constant"() <{value = sparse<[[0]], [32767]> : tensor<2xindex>}> : () -> tensor<2xindex>
  %1 = "arith.constant"() <{value = sparse<[[1]], [-1]> : tensor<2xindex>}> : () -> tensor<2xindex>
  %2 = "arith.andi"(%0, %1) : (tensor<2xindex>, tensor<2xindex>) -> tensor<2xindex>
  "func.return"(%2) : (tensor<2xindex>) -> ()
}) : () -> ()
