// expect: no finding
// class: one schedule stands for a parallel program
func.func @f(%t: tensor<2x2xi32>) -> (tensor<2x2xi32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%t : tensor<2x2xi32>) {
  ^bb0(%x: i32):
  vector.print %x : i32
  linalg.yield %x : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
// becomes
func.func @f(%t: tensor<2x2xi32>) -> (tensor<2x2xi32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(j, i) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%t : tensor<2x2xi32>) {
  ^bb0(%x: i32):
  vector.print %x : i32
  linalg.yield %x : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
