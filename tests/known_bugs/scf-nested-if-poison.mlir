// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: false : i1
// input: 0 : i2
// input: 0 : i2
// input: poison : i1
// expected: 0 : i2
// actual: poison : i2
// detail: this needs poison in an input
// note: the first wrong step is by the pattern CombineNestedIfs
//
// before: func.func @f(%arg0: i1, %arg1: i2, %arg2: i2, %arg3: i1) -> i2 {
// before:   %0 = scf.if %arg0 -> (i2) {
// before:     %1 = scf.if %arg3 -> (i2) {
// before:       scf.yield %arg2 : i2
// before:     } else {
// before:       scf.yield %arg1 : i2
// before:     }
// before:     scf.yield %1 : i2
// before:   } else {
// before:     scf.yield %arg1 : i2
// before:   }
// before:   return %0 : i2
// before: }
//
// after: func.func @f(%arg0: i1, %arg1: i2, %arg2: i2, %arg3: i1) -> i2 {
// after:   %0 = arith.andi %arg0, %arg3 : i1
// after:   %1 = arith.select %0, %arg2, %arg1 : i2
// after:   return %1 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (i1, i2, i2, i1) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i1, %arg1: i2, %arg2: i2, %arg3: i1):
// after-generic:   %0 = "arith.andi"(%arg0, %arg3) : (i1, i1) -> i1
// after-generic:   %1 = "arith.select"(%0, %arg2, %arg1) : (i1, i2, i2) -> i2
// after-generic:   "func.return"(%1) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i1, %arg1: i2, %arg2: i2, %arg3: i1):
  %0 = "scf.if"(%arg0) ({
    %1 = "scf.if"(%arg3) ({
      "scf.yield"(%arg2) : (i2) -> ()
    }, {
      "scf.yield"(%arg1) : (i2) -> ()
    }) : (i1) -> i2
    "scf.yield"(%1) : (i2) -> ()
  }, {
    "scf.yield"(%arg1) : (i2) -> ()
  }) : (i1) -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = (i1, i2, i2, i1) -> i2, sym_name = "f"} : () -> ()
