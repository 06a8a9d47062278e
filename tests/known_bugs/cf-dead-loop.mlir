// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the engine died of SIGSEGV
// key: +86d
//
// before: func.func @f(%arg0: i2, %arg1: i1, %arg2: i2, %arg3: i2, %arg4: i2) {
// before:   %false = arith.constant false
// before:   cf.cond_br %false, ^bb1(%arg4 : i2), ^bb3(%arg2 : i2)
// before: ^bb1(%0: i2):  // 2 preds: ^bb0, ^bb2
// before:   cf.cond_br %arg1, ^bb2, ^bb3(%0 : i2)
// before: ^bb2:  // pred: ^bb1
// before:   %1 = arith.muli %arg0, %arg3 : i2
// before:   cf.br ^bb1(%0 : i2)
// before: ^bb3(%2: i2):  // 2 preds: ^bb0, ^bb1
// before:   return
// before: }

"func.func"() ({
^bb0(%arg0: i2, %arg1: i1, %arg2: i2, %arg3: i2, %arg4: i2):
  %0 = "arith.constant"() <{value = false}> : () -> i1
  "cf.cond_br"(%0, %arg4, %arg2)[^bb1, ^bb3] <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (i1, i2, i2) -> ()
^bb1(%arg5: i2):
  "cf.cond_br"(%arg1, %arg5)[^bb2, ^bb3] <{operandSegmentSizes = array<i32: 1, 0, 1>}> : (i1, i2) -> ()
^bb2:
  %1 = "arith.muli"(%arg0, %arg3) : (i2, i2) -> i2
  "cf.br"(%arg5)[^bb1] : (i2) -> ()
^bb3(%arg6: i2):
  "func.return"() : () -> ()
}) {function_type = (i2, i1, i2, i2, i2) -> (), sym_name = "f"} : () -> ()
