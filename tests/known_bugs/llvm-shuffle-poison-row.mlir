// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-vector-to-llvm
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-vector-to-llvm
// release: 22
// seed: 101
// reason: the output fails the verifier: 'llvm.extractvalue' op position out of bounds: -1
// key: 'llvm.extractvalue' op position out of bounds: _
//
// before: func.func @f(%arg0: vector<2x1xi2>, %arg1: vector<1x1xi2>) -> vector<2x1xi2> {
// before:   %0 = vector.shuffle %arg0, %arg1 [0, -1] : vector<2x1xi2>, vector<1x1xi2>
// before:   return %0 : vector<2x1xi2>
// before: }
//
// after: func.func @f(%arg0: vector<2x1xi2>, %arg1: vector<1x1xi2>) -> vector<2x1xi2> {
// after:   %0 = builtin.unrealized_conversion_cast %arg0 : vector<2x1xi2> -> !llvm.array<2 x vector<1xi2>>
// after:   %c0 = llvm.mlir.poison : !llvm.array<2 x vector<1xi2>>
// after:   %1 = llvm.extractvalue %0 {position = array<i64: 0>} : !llvm.array<2 x vector<1xi2>> -> vector<1xi2>
// after:   %2 = llvm.insertvalue %c0, %1 {position = array<i64: 0>} : (!llvm.array<2 x vector<1xi2>>, vector<1xi2>) -> !llvm.array<2 x vector<1xi2>>
// after:   %3 = llvm.extractvalue %0 {position = array<i64: -1>} : !llvm.array<2 x vector<1xi2>> -> vector<1xi2>
// after:   %4 = llvm.insertvalue %2, %3 {position = array<i64: 1>} : (!llvm.array<2 x vector<1xi2>>, vector<1xi2>) -> !llvm.array<2 x vector<1xi2>>
// after:   %5 = builtin.unrealized_conversion_cast %4 : !llvm.array<2 x vector<1xi2>> -> vector<2x1xi2>
// after:   return %5 : vector<2x1xi2>
// after: }

"func.func"() ({
^bb0(%arg0: vector<2x1xi2>, %arg1: vector<1x1xi2>):
  %0 = "vector.shuffle"(%arg0, %arg1) {mask = array<i64: 0, -1>} : (vector<2x1xi2>, vector<1x1xi2>) -> vector<2x1xi2>
  "func.return"(%0) : (vector<2x1xi2>) -> ()
}) {function_type = (vector<2x1xi2>, vector<1x1xi2>) -> vector<2x1xi2>, sym_name = "f"} : () -> ()
