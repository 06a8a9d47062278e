// RUN: mlir-opt-22 %s --allow-unregistered-dialect --arith-expand
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --arith-expand
// release: 22
// input: 4294967296 : i65
// input: -18446744073709551615 : i65
// expected: -1 : i65
// actual: 18446744073709551615 : i65
//
// before: func.func @f(%arg0: i65, %arg1: i65) -> i65 {
// before:   %0 = arith.floordivsi %arg0, %arg1 : i65
// before:   return %0 : i65
// before: }
//
// after: func.func @f(%arg0: i65, %arg1: i65) -> i65 {
// after:   %0 = arith.divsi %arg0, %arg1 : i65
// after:   %1 = arith.muli %0, %arg1 : i65
// after:   %2 = arith.cmpi ne, %arg0, %1 : i65
// after:   %c0_i65 = arith.constant 0 : i65
// after:   %3 = arith.cmpi slt, %arg0, %c0_i65 : i65
// after:   %4 = arith.cmpi slt, %arg1, %c0_i65 : i65
// after:   %5 = arith.cmpi ne, %3, %4 : i1
// after:   %6 = arith.andi %2, %5 : i1
// after:   %c18446744073709551615_i65 = arith.constant 18446744073709551615 : i65
// after:   %7 = arith.addi %0, %c18446744073709551615_i65 : i65
// after:   %8 = arith.select %6, %7, %0 : i65
// after:   return %8 : i65
// after: }
//
// after-generic: "func.func"() <{function_type = (i65, i65) -> i65, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i65, %arg1: i65):
// after-generic:   %0 = "arith.divsi"(%arg0, %arg1) : (i65, i65) -> i65
// after-generic:   %1 = "arith.muli"(%0, %arg1) : (i65, i65) -> i65
// after-generic:   %2 = "arith.cmpi"(%arg0, %1) <{predicate = 1 : i64}> : (i65, i65) -> i1
// after-generic:   %3 = "arith.constant"() <{value = 0 : i65}> : () -> i65
// after-generic:   %4 = "arith.cmpi"(%arg0, %3) <{predicate = 2 : i64}> : (i65, i65) -> i1
// after-generic:   %5 = "arith.cmpi"(%arg1, %3) <{predicate = 2 : i64}> : (i65, i65) -> i1
// after-generic:   %6 = "arith.cmpi"(%4, %5) <{predicate = 1 : i64}> : (i1, i1) -> i1
// after-generic:   %7 = "arith.andi"(%2, %6) : (i1, i1) -> i1
// after-generic:   %8 = "arith.constant"() <{value = 18446744073709551615 : i65}> : () -> i65
// after-generic:   %9 = "arith.addi"(%0, %8) : (i65, i65) -> i65
// after-generic:   %10 = "arith.select"(%7, %9, %0) : (i1, i65, i65) -> i65
// after-generic:   "func.return"(%10) : (i65) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i65, %arg1: i65):
  %0 = "arith.floordivsi"(%arg0, %arg1) : (i65, i65) -> i65
  "func.return"(%0) : (i65) -> ()
}) {function_type = (i65, i65) -> i65, sym_name = "f"} : () -> ()
