// RUN: mlir-opt-22 %s --allow-unregistered-dialect --scf-for-loop-peeling=peel-front
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --scf-for-loop-peeling=peel-front
// release: 22
// input: 0 : index
// input: 0 : index
// input: 1 : index
// input: false : i1
// actual: no return
// detail: the output does not return
//
// before: func.func @f(%arg0: index, %arg1: index, %arg2: index, %arg3: i1) {
// before:   scf.for %arg4 = %arg0 to %arg1 step %arg2 {
// before:     cf.assert %arg3, "check"
// before:   }
// before:   return
// before: }
//
// after: #map = affine_map<()[s0, s1] -> (s0 + s1)>
// after: func.func @f(%arg0: index, %arg1: index, %arg2: index, %arg3: i1) {
// after:   %0 = affine.apply #map()[%arg0, %arg2]
// after:   scf.for %arg4 = %arg0 to %0 step %arg2 {
// after:     cf.assert %arg3, "check"
// after:   }
// after:   scf.for %arg4 = %0 to %arg1 step %arg2 {
// after:     cf.assert %arg3, "check"
// after:   }
// after:   return
// after: }
//
// after-generic: "func.func"() <{function_type = (index, index, index, i1) -> (), sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: index, %arg2: index, %arg3: i1):
// after-generic:   %0 = "affine.apply"(%arg0, %arg2) <{map = affine_map<()[s0, s1] -> (s0 + s1)>}> : (index, index) -> index
// after-generic:   "scf.for"(%arg0, %0, %arg2) ({
// after-generic:   ^bb0(%arg4: index):
// after-generic:     "cf.assert"(%arg3) <{msg = "check"}> : (i1) -> ()
// after-generic:     "scf.yield"() : () -> ()
// after-generic:   }) : (index, index, index) -> ()
// after-generic:   "scf.for"(%0, %arg1, %arg2) ({
// after-generic:   ^bb0(%arg5: index):
// after-generic:     "cf.assert"(%arg3) <{msg = "check"}> : (i1) -> ()
// after-generic:     "scf.yield"() : () -> ()
// after-generic:   }) : (index, index, index) -> ()
// after-generic:   "func.return"() : () -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index, %arg2: index, %arg3: i1):
  "scf.for"(%arg0, %arg1, %arg2) ({
  ^bb0(%arg4: index):
    "cf.assert"(%arg3) {msg = "check"} : (i1) -> ()
    "scf.yield"() : () -> ()
  }) : (index, index, index) -> ()
  "func.return"() : () -> ()
}) {function_type = (index, index, index, i1) -> (), sym_name = "f"} : () -> ()
