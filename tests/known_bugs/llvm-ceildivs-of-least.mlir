// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-to-llvm
// release: 22
// seed: 1
// input: -9223372036854775808 : index
// input: 16 : index
// expected: -576460752303423488 : index
// actual: 576460752303423488 : index
//
// before: func.func @f(%arg0: index, %arg1: index) -> index {
// before:   %0 = index.ceildivs %arg0, %arg1
// before:   return %0 : index
// before: }
//
// after: llvm.func @f(%arg0: i64, %arg1: i64) -> i64 {
// after:   %0 = llvm.mlir.constant(0 : i64) : i64
// after:   %1 = llvm.mlir.constant(1 : i64) : i64
// after:   %2 = llvm.mlir.constant(-1 : i64) : i64
// after:   %3 = llvm.icmp "sgt" %arg1, %0 : i64
// after:   %4 = llvm.select %3, %2, %1 : i1, i64
// after:   %5 = llvm.add %arg0, %4 : i64
// after:   %6 = llvm.sdiv %5, %arg1 : i64
// after:   %7 = llvm.add %6, %1 : i64
// after:   %8 = llvm.sub %0, %arg0 : i64
// after:   %9 = llvm.sdiv %8, %arg1 : i64
// after:   %10 = llvm.sub %0, %9 : i64
// after:   %11 = llvm.icmp "sgt" %arg0, %0 : i64
// after:   %12 = llvm.icmp "eq" %11, %3 : i1
// after:   %13 = llvm.icmp "ne" %arg0, %0 : i64
// after:   %14 = llvm.and %12, %13 : i1
// after:   %15 = llvm.select %14, %7, %10 : i1, i64
// after:   llvm.return %15 : i64
// after: }
//
// after-generic: "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<i64 (i64, i64)>, linkage = #llvm.linkage<external>, sym_name = "f", visibility_ = 0 : i64}> ({
// after-generic: ^bb0(%arg0: i64, %arg1: i64):
// after-generic:   %0 = "llvm.mlir.constant"() <{value = 0 : i64}> : () -> i64
// after-generic:   %1 = "llvm.mlir.constant"() <{value = 1 : i64}> : () -> i64
// after-generic:   %2 = "llvm.mlir.constant"() <{value = -1 : i64}> : () -> i64
// after-generic:   %3 = "llvm.icmp"(%arg1, %0) <{predicate = 4 : i64}> : (i64, i64) -> i1
// after-generic:   %4 = "llvm.select"(%3, %2, %1) <{fastmathFlags = #llvm.fastmath<none>}> : (i1, i64, i64) -> i64
// after-generic:   %5 = "llvm.add"(%arg0, %4) <{overflowFlags = 0 : i32}> : (i64, i64) -> i64
// after-generic:   %6 = "llvm.sdiv"(%5, %arg1) : (i64, i64) -> i64
// after-generic:   %7 = "llvm.add"(%6, %1) <{overflowFlags = 0 : i32}> : (i64, i64) -> i64
// after-generic:   %8 = "llvm.sub"(%0, %arg0) <{overflowFlags = 0 : i32}> : (i64, i64) -> i64
// after-generic:   %9 = "llvm.sdiv"(%8, %arg1) : (i64, i64) -> i64
// after-generic:   %10 = "llvm.sub"(%0, %9) <{overflowFlags = 0 : i32}> : (i64, i64) -> i64
// after-generic:   %11 = "llvm.icmp"(%arg0, %0) <{predicate = 4 : i64}> : (i64, i64) -> i1
// after-generic:   %12 = "llvm.icmp"(%11, %3) <{predicate = 0 : i64}> : (i1, i1) -> i1
// after-generic:   %13 = "llvm.icmp"(%arg0, %0) <{predicate = 1 : i64}> : (i64, i64) -> i1
// after-generic:   %14 = "llvm.and"(%12, %13) : (i1, i1) -> i1
// after-generic:   %15 = "llvm.select"(%14, %7, %10) <{fastmathFlags = #llvm.fastmath<none>}> : (i1, i64, i64) -> i64
// after-generic:   "llvm.return"(%15) : (i64) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index):
  %0 = "index.ceildivs"(%arg0, %arg1) : (index, index) -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (index, index) -> index, sym_name = "f"} : () -> ()
