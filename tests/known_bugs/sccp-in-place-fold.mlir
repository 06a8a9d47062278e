// RUN: mlir-opt-22 %s --allow-unregistered-dialect --sccp
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --sccp
// release: 22
// input: 0 : index
// input: 1 : index
// expected: 1 : i2
// actual: 0 : i2
//
// before: func.func @f(%arg0: index, %arg1: index) -> i2 {
// before:   %c0 = arith.constant 0 : index
// before:   %cst = arith.constant dense<[0, 1]> : vector<2xi2>
// before:   cf.br ^bb1(%c0 : index)
// before: ^bb1(%0: index):  // 2 preds: ^bb0, ^bb1
// before:   %1 = vector.extract %cst[%0] : i2 from vector<2xi2>
// before:   %2 = arith.cmpi eq, %0, %arg0 : index
// before:   cf.cond_br %2, ^bb1(%arg1 : index), ^bb2
// before: ^bb2:  // pred: ^bb1
// before:   return %1 : i2
// before: }
//
// after: func.func @f(%arg0: index, %arg1: index) -> i2 {
// after:   %c0_i2 = arith.constant 0 : i2
// after:   %cst = arith.constant dense<[0, 1]> : vector<2xi2>
// after:   %c0 = arith.constant 0 : index
// after:   cf.br ^bb1(%c0 : index)
// after: ^bb1(%0: index):  // 2 preds: ^bb0, ^bb1
// after:   %1 = arith.cmpi eq, %0, %arg0 : index
// after:   cf.cond_br %1, ^bb1(%arg1 : index), ^bb2
// after: ^bb2:  // pred: ^bb1
// after:   return %c0_i2 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (index, index) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: index):
// after-generic:   %0 = "arith.constant"() <{value = 0 : i2}> : () -> i2
// after-generic:   %1 = "arith.constant"() <{value = dense<[0, 1]> : vector<2xi2>}> : () -> vector<2xi2>
// after-generic:   %2 = "arith.constant"() <{value = 0 : index}> : () -> index
// after-generic:   "cf.br"(%2)[^bb1] : (index) -> ()
// after-generic: ^bb1(%arg2: index):
// after-generic:   %3 = "arith.cmpi"(%arg2, %arg0) <{predicate = 0 : i64}> : (index, index) -> i1
// after-generic:   "cf.cond_br"(%3, %arg1)[^bb1, ^bb2] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, index) -> ()
// after-generic: ^bb2:
// after-generic:   "func.return"(%0) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index):
  %0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %1 = "arith.constant"() <{value = dense<[0, 1]> : vector<2xi2>}> : () -> vector<2xi2>
  "cf.br"(%0)[^bb1] : (index) -> ()
^bb1(%arg2: index):
  %2 = "vector.extract"(%1, %arg2) <{static_position = array<i64: -9223372036854775808>}> : (vector<2xi2>, index) -> i2
  %3 = "arith.cmpi"(%arg2, %arg0) <{predicate = 0 : i64}> : (index, index) -> i1
  "cf.cond_br"(%3, %arg1)[^bb1, ^bb2] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, index) -> ()
^bb2:
  "func.return"(%2) : (i2) -> ()
}) {function_type = (index, index) -> i2, sym_name = "f"} : () -> ()
