// RUN: mlir-opt-22 %s --allow-unregistered-dialect --arith-emulate-wide-int
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --arith-emulate-wide-int
// release: 22
// seed: 1
// input: 1000000000000 : i64
// expected: 1000000000000 : index
// actual: -727379968 : index
//
// before: func.func @f(%arg0: i64) -> index {
// before:   %0 = arith.index_cast %arg0 : i64 to index
// before:   return %0 : index
// before: }
//
// after: func.func @f(%arg0: vector<2xi32>) -> index {
// after:   %0 = vector.extract %arg0[0] : i32 from vector<2xi32>
// after:   %1 = arith.index_cast %0 : i32 to index
// after:   return %1 : index
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<2xi32>) -> index, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<2xi32>):
// after-generic:   %0 = "vector.extract"(%arg0) <{static_position = array<i64: 0>}> : (vector<2xi32>) -> i32
// after-generic:   %1 = "arith.index_cast"(%0) : (i32) -> index
// after-generic:   "func.return"(%1) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i64):
  %0 = "arith.index_cast"(%arg0) : (i64) -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (i64) -> index, sym_name = "f"} : () -> ()
