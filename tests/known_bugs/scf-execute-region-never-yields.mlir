// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output fails the verifier: null operand found
// key: null operand found
// note: the first wrong step is by the pattern SingleBlockExecuteInliner
//
// before: func.func @f() -> i2 {
// before:   %0 = scf.execute_region -> i2 {
// before:     ub.unreachable
// before:   }
// before:   return %0 : i2
// before: }

"func.func"() ({
  %0 = "scf.execute_region"() ({
    "ub.unreachable"() : () -> ()
  }) : () -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = () -> i2, sym_name = "f"} : () -> ()
