// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 5
// input: 31 : i8
// expected: false : i1
// actual: true : i1
// note: the first wrong step is by the pattern CmpFIntToFPConst
//
// before: func.func @f(%arg0: i8) -> i1 {
// before:   %cst = arith.constant 0.000000e+00 : f8E4M3B11FNUZ
// before:   %0 = arith.uitofp %arg0 : i8 to f8E4M3B11FNUZ
// before:   %1 = arith.cmpf ogt, %0, %cst : f8E4M3B11FNUZ
// before:   return %1 : i1
// before: }
//
// after: func.func @f(%arg0: i8) -> i1 {
// after:   %c0_i8 = arith.constant 0 : i8
// after:   %0 = arith.cmpi ugt, %arg0, %c0_i8 : i8
// after:   return %0 : i1
// after: }
//
// after-generic: "func.func"() <{function_type = (i8) -> i1, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i8):
// after-generic:   %0 = "arith.constant"() <{value = 0 : i8}> : () -> i8
// after-generic:   %1 = "arith.cmpi"(%arg0, %0) <{predicate = 8 : i64}> : (i8, i8) -> i1
// after-generic:   "func.return"(%1) : (i1) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i8):
  %0 = "arith.constant"() {value = 0x00 : f8E4M3B11FNUZ} : () -> f8E4M3B11FNUZ
  %1 = "arith.uitofp"(%arg0) : (i8) -> f8E4M3B11FNUZ
  %2 = "arith.cmpf"(%1, %0) {predicate = 2 : i64} : (f8E4M3B11FNUZ, f8E4M3B11FNUZ) -> i1
  "func.return"(%2) : (i1) -> ()
}) {function_type = (i8) -> i1, sym_name = "f"} : () -> ()
