// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-arith-to-llvm
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-arith-to-llvm
// release: 22
// seed: 1
// reason: the output fails the verifier: 'llvm.extractvalue' op result #0 must be LLVM dialect-compatible type, but got 'index'
// key: 'llvm.extractvalue' op result _ must be LLVM dialect-compatible type, but got _
//
// before: func.func @f(%arg0: index, %arg1: index) -> i1 {
// before:   %sum, %overflow = arith.addui_extended %arg0, %arg1 : index, i1
// before:   return %overflow : i1
// before: }
//
// after: func.func @f(%arg0: index, %arg1: index) -> i1 {
// after:   %0 = builtin.unrealized_conversion_cast %arg1 : index -> i64
// after:   %1 = builtin.unrealized_conversion_cast %arg0 : index -> i64
// after:   %2 = llvm.intr.uadd.with.overflow %1, %0 : i64 -> !llvm.struct<(index, i1)>
// after:   %3 = llvm.extractvalue %2 {position = array<i64: 0>} : !llvm.struct<(index, i1)> -> index
// after:   %4 = llvm.extractvalue %2 {position = array<i64: 1>} : !llvm.struct<(index, i1)> -> i1
// after:   return %4 : i1
// after: }

"func.func"() ({
^bb0(%arg0: index, %arg1: index):
  %0, %1 = "arith.addui_extended"(%arg0, %arg1) : (index, index) -> (index, i1)
  "func.return"(%1) : (i1) -> ()
}) {function_type = (index, index) -> i1, sym_name = "f"} : () -> ()
