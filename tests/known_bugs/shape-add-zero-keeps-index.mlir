// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 1
// reason: the output fails the verifier: type of return operand 0 ('index') doesn't match function result type ('!shape.size') in function @f
// key: type of return operand _ in function _
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: index) -> !shape.size {
// before:   %c0 = arith.constant 0 : index
// before:   %0 = shape.add %arg0, %c0 : index, index -> !shape.size
// before:   return %0 : !shape.size
// before: }
//
// after: func.func @f(%arg0: index) -> !shape.size {
// after:   return %arg0 : index
// after: }

"func.func"() ({
^bb0(%arg0: index):
  %0 = "arith.constant"() {value = 0 : index} : () -> index
  %1 = "shape.add"(%arg0, %0) : (index, index) -> !shape.size
  "func.return"(%1) : (!shape.size) -> ()
}) {function_type = (index) -> !shape.size, sym_name = "f"} : () -> ()
