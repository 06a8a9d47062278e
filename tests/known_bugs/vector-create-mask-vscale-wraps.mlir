// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// expected: false : vector<i1>
// actual: true : vector<i1>
// detail: lane [] of result 0 is false in the input and true in the output
// detail: vscale is 2
// note: the first wrong step is by the pattern CreateMaskFolder
//
// before: func.func @f() -> vector<i1> {
// before:   %c9223372036854775807 = arith.constant 9223372036854775807 : index
// before:   %vscale = vector.vscale
// before:   %c9223372036854775807_vscale = arith.muli %vscale, %c9223372036854775807 : index
// before:   %0 = vector.create_mask %c9223372036854775807_vscale : vector<i1>
// before:   return %0 : vector<i1>
// before: }
//
// after: func.func @f() -> vector<i1> {
// after:   %cst = arith.constant dense<true> : vector<i1>
// after:   return %cst : vector<i1>
// after: }
//
// after-generic: "func.func"() <{function_type = () -> vector<i1>, sym_name = "f"}> ({
// after-generic:   %0 = "arith.constant"() <{value = dense<true> : vector<i1>}> : () -> vector<i1>
// after-generic:   "func.return"(%0) : (vector<i1>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "arith.constant"() <{value = 9223372036854775807 : index}> : () -> index
  %1 = "vector.vscale"() : () -> index
  %2 = "arith.muli"(%1, %0) : (index, index) -> index
  %3 = "vector.create_mask"(%2) : (index) -> vector<i1>
  "func.return"(%3) : (vector<i1>) -> ()
}) {function_type = () -> vector<i1>, sym_name = "f"} : () -> ()
