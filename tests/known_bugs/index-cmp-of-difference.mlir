// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// input: 65536 : index
// input: -9223372036854775808 : index
// expected: true : i1
// actual: false : i1
// note: the first wrong step is by a pattern
//
// before: func.func @f(%arg0: index, %arg1: index) -> i1 {
// before:   %c0 = arith.constant 0 : index
// before:   %0 = index.sub %arg0, %arg1
// before:   %1 = index.cmp slt(%0, %c0)
// before:   return %1 : i1
// before: }
//
// after: func.func @f(%arg0: index, %arg1: index) -> i1 {
// after:   %0 = index.cmp slt(%arg0, %arg1)
// after:   return %0 : i1
// after: }
//
// after-generic: "func.func"() <{function_type = (index, index) -> i1, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: index):
// after-generic:   %0 = "index.cmp"(%arg0, %arg1) <{pred = #index<cmp_predicate slt>}> : (index, index) -> i1
// after-generic:   "func.return"(%0) : (i1) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index):
  %0 = "arith.constant"() {value = 0 : index} : () -> index
  %1 = "index.sub"(%arg0, %arg1) : (index, index) -> index
  %2 = "index.cmp"(%1, %0) {pred = #index<cmp_predicate slt>} : (index, index) -> i1
  "func.return"(%2) : (i1) -> ()
}) {function_type = (index, index) -> i1, sym_name = "f"} : () -> ()
