// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output fails the verifier: 'arith.extsi' op result #0 must be signless-fixed-width-integer-like, but got 'index'
// key: 'arith.extsi' op result _ must be signless-fixed-width-integer-like, but got _
// note: the first wrong step is by the pattern MulSIExtendedRHSOne
//
// before: func.func @f(%arg0: index) -> index {
// before:   %c1 = arith.constant 1 : index
// before:   %low, %high = arith.mulsi_extended %arg0, %c1 : index
// before:   return %high : index
// before: }
//
// after: func.func @f(%arg0: index) -> index {
// after:   %c0 = arith.constant 0 : index
// after:   %0 = arith.cmpi %arg0, %c0 {predicate = 2 : i64} : index -> i1
// after:   %1 = arith.extsi %0 : i1 -> index
// after:   return %1 : index
// after: }

"func.func"() ({
^bb0(%arg0: index):
  %0 = "arith.constant"() <{value = 1 : index}> : () -> index
  %1, %2 = "arith.mulsi_extended"(%arg0, %0) : (index, index) -> (index, index)
  "func.return"(%2) : (index) -> ()
}) {function_type = (index) -> index, sym_name = "f"} : () -> ()
