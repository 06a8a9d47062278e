// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: 3 : index
// expected: -1 : index
// actual: 3 : index
// note: the first wrong step is by the pattern IndexCastOfIndexCast
//
// before: func.func @f(%arg0: index) -> index {
// before:   %0 = arith.index_cast %arg0 : index to i2
// before:   %1 = arith.index_cast %0 : i2 to index
// before:   return %1 : index
// before: }
//
// after: func.func @f(%arg0: index) -> index {
// after:   return %arg0 : index
// after: }
//
// after-generic: "func.func"() <{function_type = (index) -> index, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index):
// after-generic:   "func.return"(%arg0) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index):
  %0 = "arith.index_cast"(%arg0) : (index) -> i2
  %1 = "arith.index_cast"(%0) : (i2) -> index
  "func.return"(%1) : (index) -> ()
}) {function_type = (index) -> index, sym_name = "f"} : () -> ()
