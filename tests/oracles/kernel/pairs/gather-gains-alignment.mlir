// expect: no proof
// class: no byte-level model of addresses and layout
func.func @f(%x: vector<4xi32>) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() {alignment = 16} : memref<4xi32>
  vector.store %x, %m[%c0] : memref<4xi32>, vector<4xi32>
  %i = arith.constant dense<[3, 2, 1, 0]> : vector<4xi32>
  %on = arith.constant dense<true> : vector<4xi1>
  %r = vector.gather %m[%c0] [%i], %on, %x  : memref<4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return %r : vector<4xi32>
}
// becomes
func.func @f(%x: vector<4xi32>) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() {alignment = 16} : memref<4xi32>
  vector.store %x, %m[%c0] : memref<4xi32>, vector<4xi32>
  %i = arith.constant dense<[3, 2, 1, 0]> : vector<4xi32>
  %on = arith.constant dense<true> : vector<4xi1>
  %r = vector.gather %m[%c0] [%i], %on, %x {alignment = 16} : memref<4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return %r : vector<4xi32>
}
