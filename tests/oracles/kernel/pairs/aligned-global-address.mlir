// expect: judged
// class: no byte-level model of addresses and layout
memref.global @a : memref<4xi32> = dense<1> {alignment = 64}
func.func @f() -> index {
  %c63 = arith.constant 63 : index
  %a = memref.get_global @a : memref<4xi32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<4xi32> -> index
  %r = arith.andi %p, %c63 : index
  return %r : index
}
// becomes
memref.global @a : memref<4xi32> = dense<1> {alignment = 64}
func.func @f() -> index {
  %c63 = arith.constant 63 : index
  %c0 = arith.constant 0 : index
  %a = memref.get_global @a : memref<4xi32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<4xi32> -> index
  %r = arith.andi %p, %c63 : index
  return %c0 : index
}
