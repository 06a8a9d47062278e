// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// input: 1 : index
// input: 1 : index
// input: -9223372036854775808 : index
// input: poison : index
// input: true : i1
// actual: undefined behaviour
// detail: this needs poison in an input
// note: the first wrong step is by the pattern MergeNestedParallelLoops
//
// before: func.func @f(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: i1) {
// before:   %c1 = arith.constant 1 : index
// before:   scf.parallel (%arg5) = (%arg0) to (%arg1) step (%c1) {
// before:     scf.parallel (%arg6) = (%arg2) to (%arg3) step (%c1) {
// before:       func.call @use_i1(%arg4) : (i1) -> ()
// before:       scf.reduce 
// before:     }
// before:     scf.reduce 
// before:   }
// before:   return
// before: }
// before: func.func private @use_i1(i1)
//
// after: func.func @f(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: i1) {
// after:   %c1 = arith.constant 1 : index
// after:   scf.parallel (%arg5, %arg6) = (%arg0, %arg2) to (%arg1, %arg3) step (%c1, %c1) {
// after:     func.call @use_i1(%arg4) : (i1) -> ()
// after:     scf.reduce 
// after:   }
// after:   return
// after: }
// after: func.func private @use_i1(i1)
//
// after-generic: "func.func"() <{function_type = (index, index, index, index, i1) -> (), sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: i1):
// after-generic:   %0 = "arith.constant"() <{value = 1 : index}> : () -> index
// after-generic:   "scf.parallel"(%arg0, %arg2, %arg1, %arg3, %0, %0) <{operandSegmentSizes = array<i32: 2, 2, 2, 0>}> ({
// after-generic:   ^bb0(%arg5: index, %arg6: index):
// after-generic:     "func.call"(%arg4) <{callee = @use_i1}> : (i1) -> ()
// after-generic:     "scf.reduce"() : () -> ()
// after-generic:   }) : (index, index, index, index, index, index) -> ()
// after-generic:   "func.return"() : () -> ()
// after-generic: }) : () -> ()
// after-generic: "func.func"() <{function_type = (i1) -> (), sym_name = "use_i1", sym_visibility = "private"}> ({
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: i1):
  %0 = "arith.constant"() {value = 1 : index} : () -> index
  "scf.parallel"(%arg0, %arg1, %0) ({
  ^bb0(%arg5: index):
    "scf.parallel"(%arg2, %arg3, %0) ({
    ^bb0(%arg6: index):
      "func.call"(%arg4) {callee = @use_i1} : (i1) -> ()
      "scf.reduce"() : () -> ()
    }) {operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (index, index, index) -> ()
    "scf.reduce"() : () -> ()
  }) {operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (index, index, index) -> ()
  "func.return"() : () -> ()
}) {function_type = (index, index, index, index, i1) -> (), sym_name = "f"} : () -> ()
"func.func"() ({
}) {function_type = (i1) -> (), sym_name = "use_i1", sym_visibility = "private"} : () -> ()
