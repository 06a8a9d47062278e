// expect: wrong
// class: no byte-level model of addresses and layout
func.func @f(%m: memref<8xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = memref.view %m[%c0][] : memref<8xi8> to memref<2xvector<3xi8>>
  %e = memref.load %v[%c1] : memref<2xvector<3xi8>>
  %r = vector.extract %e[0] : i8 from vector<3xi8>
  return %r : i8
}
// becomes
func.func @f(%m: memref<8xi8>) -> i8 {
  %c3 = arith.constant 3 : index
  %r = memref.load %m[%c3] : memref<8xi8>
  return %r : i8
}
