// expect: no proof
// class: no byte-level model of addresses and layout
memref.global @a : memref<1xi32> = dense<1>
memref.global @b : memref<1xi32> = dense<2>
func.func @f() -> index {
  %c4095 = arith.constant 4095 : index
  %a = memref.get_global @a : memref<1xi32>
  %b = memref.get_global @b : memref<1xi32>
  %u = memref.extract_aligned_pointer_as_index %a : memref<1xi32> -> index
  %p = memref.extract_aligned_pointer_as_index %b : memref<1xi32> -> index
  %r = arith.andi %p, %c4095 : index
  return %r : index
}
// becomes
memref.global @a : memref<1xi32> = dense<1>
memref.global @b : memref<1xi32> = dense<2>
func.func @f() -> index {
  %c4095 = arith.constant 4095 : index
  %a = memref.get_global @a : memref<1xi32>
  %b = memref.get_global @b : memref<1xi32>
  %u = memref.extract_aligned_pointer_as_index %a : memref<1xi32> -> index
  %p = memref.extract_aligned_pointer_as_index %a : memref<1xi32> -> index
  %r = arith.andi %p, %c4095 : index
  return %r : index
}
