// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 1
// expected: -1 : index
// actual: 0 : index
// note: the first wrong step is by a folder
//
// before: func.func @f() -> index {
// before:   %c-1 = arith.constant -1 : index
// before:   %c2 = arith.constant 2 : index
// before:   %0 = shape.div %c-1, %c2 : index, index -> index
// before:   return %0 : index
// before: }
//
// after: func.func @f() -> index {
// after:   %c0 = arith.constant 0 : index
// after:   return %c0 : index
// after: }
//
// after-generic: "func.func"() <{function_type = () -> index, sym_name = "f"}> ({
// after-generic:   %0 = "arith.constant"() <{value = 0 : index}> : () -> index
// after-generic:   "func.return"(%0) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "arith.constant"() {value = -1 : index} : () -> index
  %1 = "arith.constant"() {value = 2 : index} : () -> index
  %2 = "shape.div"(%0, %1) : (index, index) -> index
  "func.return"(%2) : (index) -> ()
}) {function_type = () -> index, sym_name = "f"} : () -> ()
