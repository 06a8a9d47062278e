// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// expected: -4611686018427387904 : index
// actual: 4611686018427387904 : index
// note: the first wrong step is by a folder
//
// before: func.func @f() -> index {
// before:   %idx-9223372036854775808 = index.constant -9223372036854775808
// before:   %idx2 = index.constant 2
// before:   %0 = index.ceildivs %idx-9223372036854775808, %idx2
// before:   return %0 : index
// before: }
//
// after: func.func @f() -> index {
// after:   %idx4611686018427387904 = index.constant 4611686018427387904
// after:   return %idx4611686018427387904 : index
// after: }
//
// after-generic: "func.func"() <{function_type = () -> index, sym_name = "f"}> ({
// after-generic:   %0 = "index.constant"() <{value = 4611686018427387904 : index}> : () -> index
// after-generic:   "func.return"(%0) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "index.constant"() <{value = -9223372036854775808 : index}> : () -> index
  %1 = "index.constant"() <{value = 2 : index}> : () -> index
  %2 = "index.ceildivs"(%0, %1) : (index, index) -> index
  "func.return"(%2) : (index) -> ()
}) {function_type = () -> index, sym_name = "f"} : () -> ()
