// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-to-llvm
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-to-llvm
// release: 22
// seed: 101
// reason: the output fails the verifier: 'llvm.br' op operand #0 must be variadic of LLVM dialect-compatible type, but got 'index'
// key: 'llvm.br' op operand _ must be variadic of LLVM dialect-compatible type, but got _
//
// before: func.func @f(%arg0: index) -> index {
// before:   %0 = memref.alloca_scope  -> (index) {
// before:     memref.alloca_scope.return %arg0 : index
// before:   }
// before:   return %0 : index
// before: }
//
// after: llvm.func @f(%arg0: i64) -> i64 {
// after:   %0 = builtin.unrealized_conversion_cast %arg0 : i64 -> index
// after:   %1 = llvm.intr.stacksave : !llvm.ptr
// after:   llvm.br ^bb0
// after: ^bb0:
// after:   llvm.intr.stackrestore %1 : !llvm.ptr
// after:   llvm.br %0, ^bb1 : index
// after: ^bb1(%arg1: index):
// after:   %2 = builtin.unrealized_conversion_cast %arg1 : index -> i64
// after:   llvm.br ^bb2
// after: ^bb2:
// after:   llvm.return %2 : i64
// after: }

"func.func"() ({
^bb0(%arg0: index):
  %0 = "memref.alloca_scope"() ({
    "memref.alloca_scope.return"(%arg0) : (index) -> ()
  }) : () -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (index) -> index, sym_name = "f"} : () -> ()
