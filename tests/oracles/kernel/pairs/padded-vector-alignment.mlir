// expect: judged
// class: no byte-level model of addresses and layout
func.func @f(%x: vector<3xi32>) -> vector<3xi32> {
  %c1 = arith.constant 1 : index
  %m = memref.alloca() {alignment = 64} : memref<2xvector<3xi32>>
  memref.store %x, %m[%c1] : memref<2xvector<3xi32>>
  %r = memref.load %m[%c1]  : memref<2xvector<3xi32>>
  return %r : vector<3xi32>
}
// becomes
func.func @f(%x: vector<3xi32>) -> vector<3xi32> {
  %c1 = arith.constant 1 : index
  %m = memref.alloca() {alignment = 64} : memref<2xvector<3xi32>>
  memref.store %x, %m[%c1] : memref<2xvector<3xi32>>
  %r = memref.load %m[%c1] {alignment = 16} : memref<2xvector<3xi32>>
  return %r : vector<3xi32>
}
