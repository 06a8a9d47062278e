// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-to-llvm
// release: 22
// seed: 101
// input: -9223372036854775807 : index
// input: -1 : index
// expected: 9223372036854775807 : index
// actual: undefined behaviour
//
// before: func.func @f(%arg0: index, %arg1: index) -> index {
// before:   %0 = index.floordivs %arg0, %arg1
// before:   return %0 : index
// before: }
//
// after: llvm.func @f(%arg0: i64, %arg1: i64) -> i64 {
// after:   %0 = llvm.mlir.constant(0 : i64) : i64
// after:   %1 = llvm.mlir.constant(1 : i64) : i64
// after:   %2 = llvm.mlir.constant(-1 : i64) : i64
// after:   %3 = llvm.icmp "slt" %arg1, %0 : i64
// after:   %4 = llvm.select %3, %1, %2 : i1, i64
// after:   %5 = llvm.sub %4, %arg0 : i64
// after:   %6 = llvm.sdiv %5, %arg1 : i64
// after:   %7 = llvm.sub %2, %6 : i64
// after:   %8 = llvm.sdiv %arg0, %arg1 : i64
// after:   %9 = llvm.icmp "slt" %arg0, %0 : i64
// after:   %10 = llvm.icmp "ne" %9, %3 : i1
// after:   %11 = llvm.icmp "ne" %arg0, %0 : i64
// after:   %12 = llvm.and %10, %11 : i1
// after:   %13 = llvm.select %12, %7, %8 : i1, i64
// after:   llvm.return %13 : i64
// after: }
//
// after-generic: "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<i64 (i64, i64)>, linkage = #llvm.linkage<external>, sym_name = "f", visibility_ = 0 : i64}> ({
// after-generic: ^bb0(%arg0: i64, %arg1: i64):
// after-generic:   %0 = "llvm.mlir.constant"() <{value = 0 : i64}> : () -> i64
// after-generic:   %1 = "llvm.mlir.constant"() <{value = 1 : i64}> : () -> i64
// after-generic:   %2 = "llvm.mlir.constant"() <{value = -1 : i64}> : () -> i64
// after-generic:   %3 = "llvm.icmp"(%arg1, %0) <{predicate = 2 : i64}> : (i64, i64) -> i1
// after-generic:   %4 = "llvm.select"(%3, %1, %2) <{fastmathFlags = #llvm.fastmath<none>}> : (i1, i64, i64) -> i64
// after-generic:   %5 = "llvm.sub"(%4, %arg0) <{overflowFlags = 0 : i32}> : (i64, i64) -> i64
// after-generic:   %6 = "llvm.sdiv"(%5, %arg1) : (i64, i64) -> i64
// after-generic:   %7 = "llvm.sub"(%2, %6) <{overflowFlags = 0 : i32}> : (i64, i64) -> i64
// after-generic:   %8 = "llvm.sdiv"(%arg0, %arg1) : (i64, i64) -> i64
// after-generic:   %9 = "llvm.icmp"(%arg0, %0) <{predicate = 2 : i64}> : (i64, i64) -> i1
// after-generic:   %10 = "llvm.icmp"(%9, %3) <{predicate = 1 : i64}> : (i1, i1) -> i1
// after-generic:   %11 = "llvm.icmp"(%arg0, %0) <{predicate = 1 : i64}> : (i64, i64) -> i1
// after-generic:   %12 = "llvm.and"(%10, %11) : (i1, i1) -> i1
// after-generic:   %13 = "llvm.select"(%12, %7, %8) <{fastmathFlags = #llvm.fastmath<none>}> : (i1, i64, i64) -> i64
// after-generic:   "llvm.return"(%13) : (i64) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: index):
  %0 = "index.floordivs"(%arg0, %arg1) : (index, index) -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (index, index) -> index, sym_name = "f"} : () -> ()
