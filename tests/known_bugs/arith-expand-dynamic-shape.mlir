// RUN: mlir-opt-22 %s --allow-unregistered-dialect --arith-expand
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --arith-expand
// release: 22
// reason: the output has a constant of dynamic shape, which MLIR cannot read back
// key: a constant of dynamic shape
//
// before: func.func @f(%arg0: tensor<?xi2>, %arg1: tensor<?xi2>) -> tensor<?xi2> {
// before:   %0 = arith.ceildivsi %arg0, %arg1 : tensor<?xi2>
// before:   return %0 : tensor<?xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<?xi2>, %arg1: tensor<?xi2>) -> tensor<?xi2> {
// after:   %c0 = arith.constant dense<0> : tensor<?xi2>
// after:   %c1 = arith.constant dense<1> : tensor<?xi2>
// after:   %0 = arith.divsi %arg0, %arg1 : tensor<?xi2>
// after:   %1 = arith.muli %0, %arg1 : tensor<?xi2>
// after:   %2 = arith.cmpi %arg0, %1 {predicate = 1 : i64} : tensor<?xi2> -> tensor<?xi1>
// after:   %3 = arith.cmpi %arg0, %c0 {predicate = 2 : i64} : tensor<?xi2> -> tensor<?xi1>
// after:   %4 = arith.cmpi %arg1, %c0 {predicate = 2 : i64} : tensor<?xi2> -> tensor<?xi1>
// after:   %5 = arith.cmpi %3, %4 {predicate = 0 : i64} : tensor<?xi1>
// after:   %6 = arith.andi %2, %5 : tensor<?xi1>
// after:   %7 = arith.addi %0, %c1 : tensor<?xi2>
// after:   %8 = arith.select %6, %7, %0 : (tensor<?xi1>, tensor<?xi2>, tensor<?xi2>) -> tensor<?xi2>
// after:   return %8 : tensor<?xi2>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<?xi2>, %arg1: tensor<?xi2>):
  %0 = "arith.ceildivsi"(%arg0, %arg1) : (tensor<?xi2>, tensor<?xi2>) -> tensor<?xi2>
  "func.return"(%0) : (tensor<?xi2>) -> ()
}) {function_type = (tensor<?xi2>, tensor<?xi2>) -> tensor<?xi2>, sym_name = "f"} : () -> ()
