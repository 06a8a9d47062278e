// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-scf-to-spirv
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-scf-to-spirv
// release: 22
// input: 0 : i2
// input: -2 : i2
// input: 1 : i2
// input: 1 : i2
// input: -2 : i2
// expected: 1 : i2
// actual: -2 : i2
//
// before: func.func @f(%arg0: i2, %arg1: i2, %arg2: i2, %arg3: i2, %arg4: i2) -> i2 {
// before:   %0 = scf.for %arg5 = %arg0 to %arg1 step %arg2 iter_args(%arg6 = %arg3) -> (i2)  : i2 {
// before:     scf.yield %arg4 : i2
// before:   }
// before:   return %0 : i2
// before: }
//
// after: spirv.func @f(%arg0: i32, %arg1: i32, %arg2: i32, %arg3: i32, %arg4: i32) -> i32 "None" {
// after:   %0 = spirv.Variable : !spirv.ptr<i32, Function>
// after:   spirv.mlir.loop {
// after:     spirv.Branch ^bb1(%arg0, %arg3 : i32, i32)
// after:   ^bb1(%2: i32, %3: i32):  // 2 preds: ^bb0, ^bb2
// after:     %4 = spirv.SLessThan %2, %arg1 : i32
// after:     spirv.BranchConditional %4, ^bb2, ^bb3
// after:   ^bb2:  // pred: ^bb1
// after:     spirv.Store "Function" %0, %arg4 : i32
// after:     %5 = spirv.IAdd %2, %arg2 : i32
// after:     spirv.Branch ^bb1(%5, %arg4 : i32, i32)
// after:   ^bb3:  // pred: ^bb1
// after:     spirv.mlir.merge
// after:   }
// after:   %1 = spirv.Load "Function" %0 : i32
// after:   spirv.ReturnValue %1 : i32
// after: }
//
// after-generic: "spirv.func"() <{function_control = #spirv.function_control<None>, function_type = (i32, i32, i32, i32, i32) -> i32, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i32, %arg1: i32, %arg2: i32, %arg3: i32, %arg4: i32):
// after-generic:   %0 = "spirv.Variable"() <{storage_class = #spirv.storage_class<Function>}> : () -> !spirv.ptr<i32, Function>
// after-generic:   "spirv.mlir.loop"() <{loop_control = #spirv.loop_control<None>}> ({
// after-generic:     "spirv.Branch"(%arg0, %arg3)[^bb1] : (i32, i32) -> ()
// after-generic:   ^bb1(%arg5: i32, %arg6: i32):
// after-generic:     %1 = "spirv.SLessThan"(%arg5, %arg1) : (i32, i32) -> i1
// after-generic:     "spirv.BranchConditional"(%1)[^bb2, ^bb3] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
// after-generic:   ^bb2:
// after-generic:     "spirv.Store"(%0, %arg4) : (!spirv.ptr<i32, Function>, i32) -> ()
// after-generic:     %2 = "spirv.IAdd"(%arg5, %arg2) : (i32, i32) -> i32
// after-generic:     "spirv.Branch"(%2, %arg4)[^bb1] : (i32, i32) -> ()
// after-generic:   ^bb3:
// after-generic:     "spirv.mlir.merge"() : () -> ()
// after-generic:   }) : () -> ()
// after-generic:   %3 = "spirv.Load"(%0) : (!spirv.ptr<i32, Function>) -> i32
// after-generic:   "spirv.ReturnValue"(%3) : (i32) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i2, %arg1: i2, %arg2: i2, %arg3: i2, %arg4: i2):
  %0 = "scf.for"(%arg0, %arg1, %arg2, %arg3) ({
  ^bb0(%arg5: i2, %arg6: i2):
    "scf.yield"(%arg4) : (i2) -> ()
  }) : (i2, i2, i2, i2) -> i2
  "func.return"(%0) : (i2) -> ()
}) {function_type = (i2, i2, i2, i2, i2) -> i2, sym_name = "f"} : () -> ()
