// expect: no proof
// class: a stand-in is not the most general op
func.func @f(%x: tensor<100xf32>) -> tensor<100xf32> {
  %whole = sparse_tensor.convert %x : tensor<100xf32> to tensor<100xf32>
  %g = tensor.generate {
  ^bb0(%i: index):
    %e = tensor.extract %x[%i] : tensor<100xf32>
    %s = tensor.splat %e : tensor<100xf32>
    %flat = sparse_tensor.convert %s : tensor<100xf32> to tensor<100xf32>
    %v = tensor.extract %flat[%i] : tensor<100xf32>
    tensor.yield %v : f32
  } : tensor<100xf32>
  %r = sparse_tensor.convert %g : tensor<100xf32> to tensor<100xf32>
  return %r : tensor<100xf32>
}
// becomes
func.func @f(%x: tensor<100xf32>) -> tensor<100xf32> {
  %whole = sparse_tensor.convert %x : tensor<100xf32> to tensor<100xf32>
  %g = tensor.generate {
  ^bb0(%i: index):
    %v = tensor.extract %whole[%i] : tensor<100xf32>
    tensor.yield %v : f32
  } : tensor<100xf32>
  %r = sparse_tensor.convert %g : tensor<100xf32> to tensor<100xf32>
  return %r : tensor<100xf32>
}
