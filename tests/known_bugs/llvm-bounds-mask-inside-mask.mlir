// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-vector-to-llvm
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-vector-to-llvm
// release: 22
// seed: 101
// reason: the output fails the verifier: 'vector.mask' op expects only one operation to mask
// key: 'vector.mask' op expects only one operation to mask
//
// before: func.func @f(%arg0: vector<1xi1>, %arg1: vector<1xi2>, %arg2: tensor<1xi2>, %arg3: index) -> tensor<1xi2> {
// before:   %0 = vector.mask %arg0 { vector.transfer_write %arg1, %arg2[%arg3] : vector<1xi2>, tensor<1xi2> } : vector<1xi1> -> tensor<1xi2>
// before:   return %0 : tensor<1xi2>
// before: }
//
// after: func.func @f(%arg0: vector<1xi1>, %arg1: vector<1xi2>, %arg2: tensor<1xi2>, %arg3: index) -> tensor<1xi2> {
// after:   %c0 = arith.constant dense<0> : vector<1xi32>
// after:   %c1 = arith.constant 1 : index
// after:   %0 = vector.mask %arg0 : vector<1xi1> -> tensor<1xi2> {
// after:     %1 = arith.subi %c1, %arg3 : index
// after:     %2 = arith.index_cast %1 : index -> i32
// after:     %c2 = llvm.mlir.poison : vector<1xi32>
// after:     %c3 = llvm.mlir.constant 0 : i32
// after:     %3 = llvm.insertelement %c2, %2, %c3 : (vector<1xi32>, i32, i32) -> vector<1xi32>
// after:     %4 = arith.cmpi %3, %c0 {predicate = 4 : i64} : vector<1xi32> -> vector<1xi1>
// after:     %5 = vector.transfer_write %arg1, %arg2, %arg3, %4 {in_bounds = [true], permutation_map = affine_map<(d0) -> (d0)>} : (vector<1xi2>, tensor<1xi2>, index, vector<1xi1>) -> tensor<1xi2>
// after:     vector.yield %5 : tensor<1xi2>
// after:   }
// after:   return %0 : tensor<1xi2>
// after: }

"func.func"() ({
^bb0(%arg0: vector<1xi1>, %arg1: vector<1xi2>, %arg2: tensor<1xi2>, %arg3: index):
  %0 = "vector.mask"(%arg0) ({
    %1 = "vector.transfer_write"(%arg1, %arg2, %arg3) {permutation_map = affine_map<(d0) -> (d0)>, in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (vector<1xi2>, tensor<1xi2>, index) -> tensor<1xi2>
    "vector.yield"(%1) : (tensor<1xi2>) -> ()
  }) : (vector<1xi1>) -> tensor<1xi2>
  "func.return"(%0) : (tensor<1xi2>) -> ()
}) {function_type = (vector<1xi1>, vector<1xi2>, tensor<1xi2>, index) -> tensor<1xi2>, sym_name = "f"} : () -> ()
