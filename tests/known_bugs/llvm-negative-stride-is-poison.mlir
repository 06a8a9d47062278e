// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-to-llvm
// release: 22
// seed: 1
// input: [72340172838076673, 72340172838076673, 72340172838076673, 72340172838076673] : memref<?xindex>
// input: -1 : index
// input: 1 : index
// input: 1 : index
// actual: undefined behaviour
//
// before: func.func @f(%arg0: memref<?xindex>, %arg1: index, %arg2: index, %arg3: index) {
// before:   %c2 = arith.constant 2 : index
// before:   %subview = memref.subview %arg0[3] [%c2] [%arg1] : memref<?xindex> to memref<?xindex, strided<[?], offset: 3>>
// before:   memref.store %arg2, %subview[%arg3] : memref<?xindex, strided<[?], offset: 3>>
// before:   return
// before: }
//
// after: llvm.func @f(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: i64, %arg6: i64, %arg7: i64) {
// after:   %0 = builtin.unrealized_conversion_cast %arg5 : i64 to index
// after:   %1 = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after:   %2 = llvm.insertvalue %arg0, %1[0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
// after:   %3 = llvm.insertvalue %arg1, %2[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
// after:   %4 = llvm.insertvalue %arg2, %3[2] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
// after:   %5 = llvm.insertvalue %arg3, %4[3, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
// after:   %6 = llvm.insertvalue %arg4, %5[4, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
// after:   %7 = builtin.unrealized_conversion_cast %6 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> to memref<?xindex>
// after:   %8 = llvm.mlir.constant(2 : index) : i64
// after:   %9 = builtin.unrealized_conversion_cast %8 : i64 to index
// after:   %subview = memref.subview %7[3] [%9] [%0] : memref<?xindex> to memref<?xindex, strided<[?], offset: 3>>
// after:   %10 = builtin.unrealized_conversion_cast %subview : memref<?xindex, strided<[?], offset: 3>> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after:   %11 = llvm.extractvalue %10[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
// after:   %12 = llvm.mlir.constant(3 : index) : i64
// after:   %13 = llvm.getelementptr %11[%12] : (!llvm.ptr, i64) -> !llvm.ptr, i64
// after:   %14 = llvm.extractvalue %10[4, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
// after:   %15 = llvm.mul %arg7, %14 overflow<nsw, nuw> : i64
// after:   %16 = llvm.getelementptr inbounds|nuw %13[%15] : (!llvm.ptr, i64) -> !llvm.ptr, i64
// after:   llvm.store %arg6, %16 : i64, !llvm.ptr
// after:   llvm.return
// after: }
//
// after-generic: "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<void (ptr, ptr, i64, i64, i64, i64, i64, i64)>, linkage = #llvm.linkage<external>, sym_name = "f", visibility_ = 0 : i64}> ({
// after-generic: ^bb0(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: i64, %arg6: i64, %arg7: i64):
// after-generic:   %0 = "builtin.unrealized_conversion_cast"(%arg5) : (i64) -> index
// after-generic:   %1 = "llvm.mlir.poison"() : () -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after-generic:   %2 = "llvm.insertvalue"(%1, %arg0) <{position = array<i64: 0>}> : (!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, !llvm.ptr) -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after-generic:   %3 = "llvm.insertvalue"(%2, %arg1) <{position = array<i64: 1>}> : (!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, !llvm.ptr) -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after-generic:   %4 = "llvm.insertvalue"(%3, %arg2) <{position = array<i64: 2>}> : (!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, i64) -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after-generic:   %5 = "llvm.insertvalue"(%4, %arg3) <{position = array<i64: 3, 0>}> : (!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, i64) -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after-generic:   %6 = "llvm.insertvalue"(%5, %arg4) <{position = array<i64: 4, 0>}> : (!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, i64) -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after-generic:   %7 = "builtin.unrealized_conversion_cast"(%6) : (!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>) -> memref<?xindex>
// after-generic:   %8 = "llvm.mlir.constant"() <{value = 2 : index}> : () -> i64
// after-generic:   %9 = "builtin.unrealized_conversion_cast"(%8) : (i64) -> index
// after-generic:   %10 = "memref.subview"(%7, %9, %0) <{operandSegmentSizes = array<i32: 1, 0, 1, 1>, static_offsets = array<i64: 3>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: -9223372036854775808>}> : (memref<?xindex>, index, index) -> memref<?xindex, strided<[?], offset: 3>>
// after-generic:   %11 = "builtin.unrealized_conversion_cast"(%10) : (memref<?xindex, strided<[?], offset: 3>>) -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// after-generic:   %12 = "llvm.extractvalue"(%11) <{position = array<i64: 1>}> : (!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>) -> !llvm.ptr
// after-generic:   %13 = "llvm.mlir.constant"() <{value = 3 : index}> : () -> i64
// after-generic:   %14 = "llvm.getelementptr"(%12, %13) <{elem_type = i64, noWrapFlags = 0 : i32, rawConstantIndices = array<i32: -2147483648>}> : (!llvm.ptr, i64) -> !llvm.ptr
// after-generic:   %15 = "llvm.extractvalue"(%11) <{position = array<i64: 4, 0>}> : (!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>) -> i64
// after-generic:   %16 = "llvm.mul"(%arg7, %15) <{overflowFlags = 3 : i32}> : (i64, i64) -> i64
// after-generic:   %17 = "llvm.getelementptr"(%14, %16) <{elem_type = i64, noWrapFlags = 7 : i32, rawConstantIndices = array<i32: -2147483648>}> : (!llvm.ptr, i64) -> !llvm.ptr
// after-generic:   "llvm.store"(%arg6, %17) <{ordering = 0 : i64}> : (i64, !llvm.ptr) -> ()
// after-generic:   "llvm.return"() : () -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: memref<?xindex>, %arg1: index, %arg2: index, %arg3: index):
  %0 = "arith.constant"() {value = 2 : index} : () -> index
  %1 = "memref.subview"(%arg0, %0, %arg1) {static_offsets = array<i64: 3>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: -9223372036854775808>, operandSegmentSizes = array<i32: 1, 0, 1, 1>} : (memref<?xindex>, index, index) -> memref<?xindex, strided<[?], offset: 3>>
  "memref.store"(%arg2, %1, %arg3) : (index, memref<?xindex, strided<[?], offset: 3>>, index) -> ()
  "func.return"() : () -> ()
}) {function_type = (memref<?xindex>, index, index, index) -> (), sym_name = "f"} : () -> ()
