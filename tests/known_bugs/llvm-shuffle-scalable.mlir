// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 12
// culprit: folder llvm.shufflevector
// input: [1, 0] : vector<[1]xi8>
// input: [1, 1] : vector<[1]xi8>
// expected: [1, 1] : vector<[1]xi8>
// actual: [1, 0] : vector<[1]xi8>
// detail: lane [1] of result 0 is 1 in the input and 0 in the output
// detail: vscale is 2
//
// before-value: %0 = llvm.shufflevector -> [1, 1]
//
// before: func.func @f(%arg0: vector<[1]xi8>, %arg1: vector<[1]xi8>) -> vector<[1]xi8> {
// before:   %0 = llvm.shufflevector %arg0, %arg1 [0] : vector<[1]xi8> 
// before:   return %0 : vector<[1]xi8>
// before: }
//
// after: func.func @f(%arg0: vector<[1]xi8>, %arg1: vector<[1]xi8>) -> vector<[1]xi8> {
// after:   return %arg0 : vector<[1]xi8>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<[1]xi8>, vector<[1]xi8>) -> vector<[1]xi8>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<[1]xi8>, %arg1: vector<[1]xi8>):
// after-generic:   "func.return"(%arg0) : (vector<[1]xi8>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<[1]xi8>, %arg1: vector<[1]xi8>):
  %0 = "llvm.shufflevector"(%arg0, %arg1) {mask = array<i32: 0>} : (vector<[1]xi8>, vector<[1]xi8>) -> vector<[1]xi8>
  "func.return"(%0) : (vector<[1]xi8>) -> ()
}) {function_type = (vector<[1]xi8>, vector<[1]xi8>) -> vector<[1]xi8>, sym_name = "f"} : () -> ()
