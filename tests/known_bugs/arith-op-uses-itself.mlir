// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: hang
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the engine did not finish
//
// before: func.func @f() {
// before:   builtin.module {
// before:     %0 = arith.andi %0, %0 : i8
// before:   }
// before:   return
// before: }

"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  "builtin.module"() ({
    %0 = "arith.andi"(%0, %0) : (i8, i8) -> i8
  }) : () -> ()
  "func.return"() : () -> ()
}) : () -> ()
