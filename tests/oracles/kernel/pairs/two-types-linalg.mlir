// expect: wrong
// class: no byte-level model of addresses and layout
func.func @f(%a: memref<4xi32>, %b: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %t = vector.load %a[%c0] : memref<4xi32>, vector<4xi32>
  %u = arith.sitofp %t : vector<4xi32> to vector<4xf32>
  vector.store %u, %b[%c0] : memref<4xf32>, vector<4xf32>
  return 
}
// becomes
func.func @f(%a: memref<4xi32>, %b: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xi32>) outs(%b : memref<4xf32>) {
  ^bb0(%x: i32, %y: f32):
  %s = arith.sitofp %x : i32 to f32
  linalg.yield %s : f32
  }
  return 
}
