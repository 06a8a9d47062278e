// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-vector-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-vector-to-llvm
// release: 22
// seed: 1
// input: [0] : memref<1xi8>
// input: 0 : index
// input: 2 : i8
// expected: [0, 0] : vector<[1]xi8>
// actual: [0, 1] : vector<[1]xi8>
// detail: lane [1] of result 0 is 0 in the input and 1 in the output
// detail: vscale is 2
//
// before: #map = affine_map<(d0) -> (0)>
// before: func.func @f(%arg0: memref<1xi8>, %arg1: index, %arg2: i8) -> vector<[1]xi8> {
// before:   %0 = vector.transfer_read %arg0[%arg1], %arg2 {permutation_map = #map} : memref<1xi8>, vector<[1]xi8>
// before:   return %0 : vector<[1]xi8>
// before: }
//
// after: func.func @f(%arg0: memref<1xi8>, %arg1: index, %arg2: i8) -> vector<[1]xi8> {
// after:   %0 = builtin.unrealized_conversion_cast %arg1 : index to i64
// after:   %1 = builtin.unrealized_conversion_cast %arg0 : memref<1xi8> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after:   %2 = llvm.extractvalue %1[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
// after:   %3 = llvm.getelementptr %2[%0] : (!llvm.ptr, i64) -> !llvm.ptr, i8
// after:   %4 = llvm.load %3 {alignment = 1 : i64} : !llvm.ptr -> vector<[1]xi8>
// after:   return %4 : vector<[1]xi8>
// after: }
//
// after-generic: "func.func"() <{function_type = (memref<1xi8>, index, i8) -> vector<[1]xi8>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: memref<1xi8>, %arg1: index, %arg2: i8):
// after-generic:   %0 = "builtin.unrealized_conversion_cast"(%arg1) : (index) -> i64
// after-generic:   %1 = "builtin.unrealized_conversion_cast"(%arg0) : (memref<1xi8>) -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after-generic:   %2 = "llvm.extractvalue"(%1) <{position = array<i64: 1>}> : (!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>) -> !llvm.ptr
// after-generic:   %3 = "llvm.getelementptr"(%2, %0) <{elem_type = i8, noWrapFlags = 0 : i32, rawConstantIndices = array<i32: -2147483648>}> : (!llvm.ptr, i64) -> !llvm.ptr
// after-generic:   %4 = "llvm.load"(%3) <{alignment = 1 : i64, ordering = 0 : i64}> : (!llvm.ptr) -> vector<[1]xi8>
// after-generic:   "func.return"(%4) : (vector<[1]xi8>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: memref<1xi8>, %arg1: index, %arg2: i8):
  %0 = "vector.transfer_read"(%arg0, %arg1, %arg2) {permutation_map = affine_map<(d0) -> (0)>, in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (memref<1xi8>, index, i8) -> vector<[1]xi8>
  "func.return"(%0) : (vector<[1]xi8>) -> ()
}) {function_type = (memref<1xi8>, index, i8) -> vector<[1]xi8>, sym_name = "f"} : () -> ()
