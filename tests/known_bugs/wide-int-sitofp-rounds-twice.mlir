// RUN: mlir-opt-22 %s --allow-unregistered-dialect --arith-emulate-wide-int
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --arith-emulate-wide-int
// release: 22
// seed: 101
// input: -4611687392816922625 : i64
// expected: -4.6116877e+18 (0xDE800003) : f32
// actual: -4.611687e+18 (0xDE800002) : f32
//
// before: func.func @f(%arg0: i64) -> f32 {
// before:   %0 = arith.sitofp %arg0 : i64 to f32
// before:   return %0 : f32
// before: }
//
// after: func.func @f(%arg0: vector<2xi32>) -> f32 {
// after:   %cst = arith.constant dense<0> : vector<2xi32>
// after:   %0 = vector.extract %arg0[0] : i32 from vector<2xi32>
// after:   %1 = vector.extract %arg0[1] : i32 from vector<2xi32>
// after:   %2 = vector.extract %cst[0] : i32 from vector<2xi32>
// after:   %3 = vector.extract %cst[1] : i32 from vector<2xi32>
// after:   %4 = arith.cmpi ult, %0, %2 : i32
// after:   %5 = arith.cmpi slt, %1, %3 : i32
// after:   %6 = arith.cmpi eq, %1, %3 : i32
// after:   %7 = arith.select %6, %4, %5 : i1
// after:   %8 = vector.extract %cst[0] : i32 from vector<2xi32>
// after:   %9 = vector.extract %cst[1] : i32 from vector<2xi32>
// after:   %10 = vector.extract %arg0[0] : i32 from vector<2xi32>
// after:   %11 = vector.extract %arg0[1] : i32 from vector<2xi32>
// after:   %12 = arith.subi %8, %10 : i32
// after:   %13 = arith.cmpi ult, %8, %10 : i32
// after:   %14 = arith.extui %13 : i1 to i32
// after:   %15 = arith.subi %9, %14 : i32
// after:   %16 = arith.subi %15, %11 : i32
// after:   %cst_0 = arith.constant dense<0> : vector<2xi32>
// after:   %17 = vector.insert %12, %cst_0 [0] : i32 into vector<2xi32>
// after:   %18 = vector.insert %16, %17 [1] : i32 into vector<2xi32>
// after:   %19 = vector.extract %18[0] : i32 from vector<2xi32>
// after:   %20 = vector.extract %18[1] : i32 from vector<2xi32>
// after:   %21 = vector.extract %arg0[0] : i32 from vector<2xi32>
// after:   %22 = vector.extract %arg0[1] : i32 from vector<2xi32>
// after:   %23 = arith.select %7, %19, %21 : i32
// after:   %24 = arith.select %7, %20, %22 : i32
// after:   %cst_1 = arith.constant dense<0> : vector<2xi32>
// after:   %25 = vector.insert %23, %cst_1 [0] : i32 into vector<2xi32>
// after:   %26 = vector.insert %24, %25 [1] : i32 into vector<2xi32>
// after:   %27 = vector.extract %26[0] : i32 from vector<2xi32>
// after:   %28 = vector.extract %26[1] : i32 from vector<2xi32>
// after:   %c0_i32 = arith.constant 0 : i32
// after:   %29 = arith.cmpi eq, %28, %c0_i32 : i32
// after:   %30 = arith.uitofp %27 : i32 to f32
// after:   %31 = arith.uitofp %28 : i32 to f32
// after:   %cst_2 = arith.constant 4.2949673E+9 : f32
// after:   %32 = arith.mulf %31, %cst_2 : f32
// after:   %33 = arith.addf %30, %32 : f32
// after:   %34 = arith.select %29, %30, %33 : f32
// after:   %35 = arith.negf %34 : f32
// after:   %36 = arith.select %7, %35, %34 : f32
// after:   return %36 : f32
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<2xi32>) -> f32, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<2xi32>):
// after-generic:   %0 = "arith.constant"() <{value = dense<0> : vector<2xi32>}> : () -> vector<2xi32>
// after-generic:   %1 = "vector.extract"(%arg0) <{static_position = array<i64: 0>}> : (vector<2xi32>) -> i32
// after-generic:   %2 = "vector.extract"(%arg0) <{static_position = array<i64: 1>}> : (vector<2xi32>) -> i32
// after-generic:   %3 = "vector.extract"(%0) <{static_position = array<i64: 0>}> : (vector<2xi32>) -> i32
// after-generic:   %4 = "vector.extract"(%0) <{static_position = array<i64: 1>}> : (vector<2xi32>) -> i32
// after-generic:   %5 = "arith.cmpi"(%1, %3) <{predicate = 6 : i64}> : (i32, i32) -> i1
// after-generic:   %6 = "arith.cmpi"(%2, %4) <{predicate = 2 : i64}> : (i32, i32) -> i1
// after-generic:   %7 = "arith.cmpi"(%2, %4) <{predicate = 0 : i64}> : (i32, i32) -> i1
// after-generic:   %8 = "arith.select"(%7, %5, %6) : (i1, i1, i1) -> i1
// after-generic:   %9 = "vector.extract"(%0) <{static_position = array<i64: 0>}> : (vector<2xi32>) -> i32
// after-generic:   %10 = "vector.extract"(%0) <{static_position = array<i64: 1>}> : (vector<2xi32>) -> i32
// after-generic:   %11 = "vector.extract"(%arg0) <{static_position = array<i64: 0>}> : (vector<2xi32>) -> i32
// after-generic:   %12 = "vector.extract"(%arg0) <{static_position = array<i64: 1>}> : (vector<2xi32>) -> i32
// after-generic:   %13 = "arith.subi"(%9, %11) : (i32, i32) -> i32
// after-generic:   %14 = "arith.cmpi"(%9, %11) <{predicate = 6 : i64}> : (i32, i32) -> i1
// after-generic:   %15 = "arith.extui"(%14) : (i1) -> i32
// after-generic:   %16 = "arith.subi"(%10, %15) : (i32, i32) -> i32
// after-generic:   %17 = "arith.subi"(%16, %12) : (i32, i32) -> i32
// after-generic:   %18 = "arith.constant"() <{value = dense<0> : vector<2xi32>}> : () -> vector<2xi32>
// after-generic:   %19 = "vector.insert"(%13, %18) <{static_position = array<i64: 0>}> : (i32, vector<2xi32>) -> vector<2xi32>
// after-generic:   %20 = "vector.insert"(%17, %19) <{static_position = array<i64: 1>}> : (i32, vector<2xi32>) -> vector<2xi32>
// after-generic:   %21 = "vector.extract"(%20) <{static_position = array<i64: 0>}> : (vector<2xi32>) -> i32
// after-generic:   %22 = "vector.extract"(%20) <{static_position = array<i64: 1>}> : (vector<2xi32>) -> i32
// after-generic:   %23 = "vector.extract"(%arg0) <{static_position = array<i64: 0>}> : (vector<2xi32>) -> i32
// after-generic:   %24 = "vector.extract"(%arg0) <{static_position = array<i64: 1>}> : (vector<2xi32>) -> i32
// after-generic:   %25 = "arith.select"(%8, %21, %23) : (i1, i32, i32) -> i32
// after-generic:   %26 = "arith.select"(%8, %22, %24) : (i1, i32, i32) -> i32
// after-generic:   %27 = "arith.constant"() <{value = dense<0> : vector<2xi32>}> : () -> vector<2xi32>
// after-generic:   %28 = "vector.insert"(%25, %27) <{static_position = array<i64: 0>}> : (i32, vector<2xi32>) -> vector<2xi32>
// after-generic:   %29 = "vector.insert"(%26, %28) <{static_position = array<i64: 1>}> : (i32, vector<2xi32>) -> vector<2xi32>
// after-generic:   %30 = "vector.extract"(%29) <{static_position = array<i64: 0>}> : (vector<2xi32>) -> i32
// after-generic:   %31 = "vector.extract"(%29) <{static_position = array<i64: 1>}> : (vector<2xi32>) -> i32
// after-generic:   %32 = "arith.constant"() <{value = 0 : i32}> : () -> i32
// after-generic:   %33 = "arith.cmpi"(%31, %32) <{predicate = 0 : i64}> : (i32, i32) -> i1
// after-generic:   %34 = "arith.uitofp"(%30) : (i32) -> f32
// after-generic:   %35 = "arith.uitofp"(%31) : (i32) -> f32
// after-generic:   %36 = "arith.constant"() <{value = 0x4F800000 : f32}> : () -> f32
// after-generic:   %37 = "arith.mulf"(%35, %36) : (f32, f32) -> f32
// after-generic:   %38 = "arith.addf"(%34, %37) : (f32, f32) -> f32
// after-generic:   %39 = "arith.select"(%33, %34, %38) : (i1, f32, f32) -> f32
// after-generic:   %40 = "arith.negf"(%39) : (f32) -> f32
// after-generic:   %41 = "arith.select"(%8, %40, %39) : (i1, f32, f32) -> f32
// after-generic:   "func.return"(%41) : (f32) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i64):
  %0 = "arith.sitofp"(%arg0) : (i64) -> f32
  "func.return"(%0) : (f32) -> ()
}) {function_type = (i64) -> f32, sym_name = "f"} : () -> ()
