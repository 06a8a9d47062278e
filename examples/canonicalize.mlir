// RUN: mlir-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @add_then_subtract
// CHECK-NEXT: return %arg0
func.func @add_then_subtract(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  %difference = arith.subi %sum, %y : i32
  return %difference : i32
}

// FileCheck passes on MLIR 22, but the fold is wrong: the first cast drops bits.
// CHECK-LABEL: @narrow_then_widen
// CHECK-NEXT: return %arg0
func.func @narrow_then_widen(%x: index) -> index {
  %narrow = arith.index_cast %x : index to i8
  %wide = arith.index_cast %narrow : i8 to index
  return %wide : index
}
