// RUN: mlir-opt-22 %s --allow-unregistered-dialect --arith-emulate-wide-int
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --arith-emulate-wide-int
// release: 22
// seed: 1
// input: 1 : i64
// input: 0 : i64
// expected: 1 : i64
// actual: poison : i64
//
// before: func.func @f(%arg0: i64, %arg1: i64) -> i64 {
// before:   %0 = arith.shli %arg0, %arg1 : i64
// before:   return %0 : i64
// before: }
//
// after: func.func @f(%arg0: vector<2xi32>, %arg1: vector<2xi32>) -> vector<2xi32> {
// after:   %0 = vector.extract %arg0[0] : i32 from vector<2xi32>
// after:   %1 = vector.extract %arg0[1] : i32 from vector<2xi32>
// after:   %2 = vector.extract %arg1[0] : i32 from vector<2xi32>
// after:   %c0_i32 = arith.constant 0 : i32
// after:   %c32_i32 = arith.constant 32 : i32
// after:   %3 = arith.cmpi uge, %2, %c32_i32 : i32
// after:   %4 = arith.shli %0, %2 : i32
// after:   %5 = arith.select %3, %c0_i32, %4 : i32
// after:   %6 = arith.select %3, %c32_i32, %2 : i32
// after:   %7 = arith.subi %c32_i32, %6 : i32
// after:   %8 = arith.shrui %0, %7 : i32
// after:   %9 = arith.subi %2, %c32_i32 : i32
// after:   %10 = arith.shli %0, %9 : i32
// after:   %11 = arith.shli %1, %2 : i32
// after:   %12 = arith.select %3, %c0_i32, %11 : i32
// after:   %13 = arith.select %3, %10, %8 : i32
// after:   %14 = arith.ori %13, %12 : i32
// after:   %cst = arith.constant dense<0> : vector<2xi32>
// after:   %15 = vector.insert %5, %cst [0] : i32 into vector<2xi32>
// after:   %16 = vector.insert %14, %15 [1] : i32 into vector<2xi32>
// after:   return %16 : vector<2xi32>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<2xi32>, vector<2xi32>) -> vector<2xi32>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<2xi32>, %arg1: vector<2xi32>):
// after-generic:   %0 = "vector.extract"(%arg0) <{static_position = array<i64: 0>}> : (vector<2xi32>) -> i32
// after-generic:   %1 = "vector.extract"(%arg0) <{static_position = array<i64: 1>}> : (vector<2xi32>) -> i32
// after-generic:   %2 = "vector.extract"(%arg1) <{static_position = array<i64: 0>}> : (vector<2xi32>) -> i32
// after-generic:   %3 = "arith.constant"() <{value = 0 : i32}> : () -> i32
// after-generic:   %4 = "arith.constant"() <{value = 32 : i32}> : () -> i32
// after-generic:   %5 = "arith.cmpi"(%2, %4) <{predicate = 9 : i64}> : (i32, i32) -> i1
// after-generic:   %6 = "arith.shli"(%0, %2) : (i32, i32) -> i32
// after-generic:   %7 = "arith.select"(%5, %3, %6) : (i1, i32, i32) -> i32
// after-generic:   %8 = "arith.select"(%5, %4, %2) : (i1, i32, i32) -> i32
// after-generic:   %9 = "arith.subi"(%4, %8) : (i32, i32) -> i32
// after-generic:   %10 = "arith.shrui"(%0, %9) : (i32, i32) -> i32
// after-generic:   %11 = "arith.subi"(%2, %4) : (i32, i32) -> i32
// after-generic:   %12 = "arith.shli"(%0, %11) : (i32, i32) -> i32
// after-generic:   %13 = "arith.shli"(%1, %2) : (i32, i32) -> i32
// after-generic:   %14 = "arith.select"(%5, %3, %13) : (i1, i32, i32) -> i32
// after-generic:   %15 = "arith.select"(%5, %12, %10) : (i1, i32, i32) -> i32
// after-generic:   %16 = "arith.ori"(%15, %14) : (i32, i32) -> i32
// after-generic:   %17 = "arith.constant"() <{value = dense<0> : vector<2xi32>}> : () -> vector<2xi32>
// after-generic:   %18 = "vector.insert"(%7, %17) <{static_position = array<i64: 0>}> : (i32, vector<2xi32>) -> vector<2xi32>
// after-generic:   %19 = "vector.insert"(%16, %18) <{static_position = array<i64: 1>}> : (i32, vector<2xi32>) -> vector<2xi32>
// after-generic:   "func.return"(%19) : (vector<2xi32>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i64, %arg1: i64):
  %0 = "arith.shli"(%arg0, %arg1) : (i64, i64) -> i64
  "func.return"(%0) : (i64) -> ()
}) {function_type = (i64, i64) -> i64, sym_name = "f"} : () -> ()
