// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-vector-to-llvm
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-vector-to-llvm
// release: 22
// seed: 101
// reason: the output fails the verifier: 'llvm.shufflevector' op operand #1 must be LLVM dialect-compatible vector type, but got 'vector<2xindex>'
// key: 'llvm.shufflevector' op operand _ must be LLVM dialect-compatible vector type, but got _
//
// before: func.func @f(%arg0: vector<2xindex>) -> vector<1xindex> {
// before:   %res1, %res2 = vector.deinterleave %arg0 : vector<2xindex> -> vector<1xindex>
// before:   return %res2 : vector<1xindex>
// before: }
//
// after: func.func @f(%arg0: vector<2xindex>) -> vector<1xindex> {
// after:   %0 = builtin.unrealized_conversion_cast %arg0 : vector<2xindex> -> vector<2xi64>
// after:   %c0 = llvm.mlir.poison : vector<2xindex>
// after:   %1 = llvm.shufflevector %0, %c0 {mask = array<i32: 0>} : (vector<2xi64>, vector<2xindex>) -> vector<1xi64>
// after:   %2 = llvm.shufflevector %0, %c0 {mask = array<i32: 1>} : (vector<2xi64>, vector<2xindex>) -> vector<1xi64>
// after:   %3 = builtin.unrealized_conversion_cast %2 : vector<1xi64> -> vector<1xindex>
// after:   return %3 : vector<1xindex>
// after: }

"func.func"() ({
^bb0(%arg0: vector<2xindex>):
  %0, %1 = "vector.deinterleave"(%arg0) : (vector<2xindex>) -> (vector<1xindex>, vector<1xindex>)
  "func.return"(%1) : (vector<1xindex>) -> ()
}) {function_type = (vector<2xindex>) -> vector<1xindex>, sym_name = "f"} : () -> ()
