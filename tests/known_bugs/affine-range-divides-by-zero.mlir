// RUN: mlir-opt-22 %s --allow-unregistered-dialect --int-range-optimizations
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --int-range-optimizations
// release: 22
// reason: the engine died of SIGFPE in llvm::APInt::sdiv_ov
// key: llvm::APInt::udiv < llvm::APInt::sdiv < llvm::APInt::sdiv_ov < +52f
//
// before: #map = affine_map<()[s0, s1] -> (s0 floordiv s1)>
// before: func.func @f(%arg0: index) -> index {
// before:   %c0 = arith.constant 0 : index
// before:   %0 = affine.apply #map()[%arg0, %c0]
// before:   return %0 : index
// before: }

"func.func"() ({
^bb0(%arg0: index):
  %0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %1 = "affine.apply"(%arg0, %0) <{map = affine_map<()[s0, s1] -> (s0 floordiv s1)>}> : (index, index) -> index
  "func.return"(%1) : (index) -> ()
}) {function_type = (index) -> index, sym_name = "f"} : () -> ()
