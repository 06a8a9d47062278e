// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output fails the verifier: operand #0 does not dominate this use
// key: operand _ does not dominate this use
// note: the first wrong step is by the pattern WhileMoveIfDown
//
// before: func.func @f(%arg0: i2, %arg1: i2, %arg2: i1, %arg3: i1, %arg4: i2) -> i2 {
// before:   %0 = scf.while (%arg5 = %arg0) : (i2) -> i2 {
// before:     %1 = scf.if %arg3 -> (i2) {
// before:       cf.assert %arg2, "p"
// before:       scf.yield %arg5 : i2
// before:     } else {
// before:       scf.yield %arg4 : i2
// before:     }
// before:     scf.condition(%arg3) %1 : i2
// before:   } do {
// before:   ^bb0(%arg5: i2):
// before:     %1 = arith.addi %arg5, %arg1 : i2
// before:     scf.yield %1 : i2
// before:   }
// before:   return %0 : i2
// before: }
//
// after: "builtin.module"() ({
// after:   "func.func"() <{function_type = (i2, i2, i1, i1, i2) -> i2, sym_name = "f"}> ({
// after:   ^bb0(%arg0: i2, %arg1: i2, %arg2: i1, %arg3: i1, %arg4: i2):
// after:     "scf.while"(%arg0) ({
// after:     ^bb0(%arg5: i2):
// after:       "scf.condition"(%arg3) : (i1) -> ()
// after:     }, {
// after:       "cf.assert"(%arg2) <{msg = "p"}> : (i1) -> ()
// after:       %0 = "arith.addi"(%arg5, %arg1) <{overflowFlags = #arith.overflow<none>}> : (i2, i2) -> i2
// after:       "scf.yield"(%0) : (i2) -> ()
// after:     }) : (i2) -> ()
// after:     "func.return"(%arg4) : (i2) -> ()
// after:   }) : () -> ()
// after: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i2, %arg1: i2, %arg2: i1, %arg3: i1, %arg4: i2):
  %0 = "scf.while"(%arg0) ({
  ^bb0(%arg5: i2):
    %1 = "scf.if"(%arg3) ({
      "cf.assert"(%arg2) <{msg = "p"}> : (i1) -> ()
      "scf.yield"(%arg5) : (i2) -> ()
    }, {
      "scf.yield"(%arg4) : (i2) -> ()
    }) : (i1) -> i2
    "scf.condition"(%arg3, %1) : (i1, i2) -> ()
  }, {
  ^bb0(%arg6: i2):
    %2 = "arith.addi"(%arg6, %arg1) : (i2, i2) -> i2
    "scf.yield"(%2) : (i2) -> ()
  }) : (i2) -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = (i2, i2, i1, i1, i2) -> i2, sym_name = "f"} : () -> ()
