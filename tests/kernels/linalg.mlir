// tiles: 32 16 8
// lanes: 2 8 2
func.func @matmul(%A: tensor<96x65xf32>, %B: tensor<65x80xf32>) -> tensor<96x80xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<96x80xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<96x80xf32>) -> tensor<96x80xf32>
  %r = linalg.matmul {root} ins(%A, %B : tensor<96x65xf32>, tensor<65x80xf32>) outs(%z : tensor<96x80xf32>) -> tensor<96x80xf32>
  return %r : tensor<96x80xf32>
}
// -----
// sizes: 67 45 45 70 67 70
// tiles: 8 32 16
// lanes: 2 8 2
func.func @matmul_dynamic(%A: tensor<?x?xf32>, %B: tensor<?x?xf32>, %C: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul {root} ins(%A, %B : tensor<?x?xf32>, tensor<?x?xf32>) outs(%C : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// -----
// tiles: 1 16 32 8
// lanes: 1 2 8 2
func.func @batch_matmul(%A: memref<3x66x32xi8>, %B: memref<3x32x72xi8>, %C: memref<3x66x72xi32>) {
  linalg.batch_matmul {root} ins(%A, %B : memref<3x66x32xi8>, memref<3x32x72xi8>) outs(%C : memref<3x66x72xi32>)
  return
}
// -----
// tiles: 0 8 16 2
func.func @conv_relu(%I: tensor<1x67x67x3xf32>, %F: tensor<3x3x3x4xf32>) -> tensor<1x65x65x4xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<1x65x65x4xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<1x65x65x4xf32>) -> tensor<1x65x65x4xf32>
  %c = linalg.conv_2d_nhwc_hwcf {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%I, %F : tensor<1x67x67x3xf32>, tensor<3x3x3x4xf32>) outs(%z : tensor<1x65x65x4xf32>) -> tensor<1x65x65x4xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(n, h, w, c) -> (n, h, w, c)>, affine_map<(n, h, w, c) -> (n, h, w, c)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
    ins(%c : tensor<1x65x65x4xf32>) outs(%e : tensor<1x65x65x4xf32>) attrs = {root} {
  ^bb0(%x: f32, %o: f32):
    %m = arith.maximumf %x, %zero : f32
    linalg.yield %m : f32
  } -> tensor<1x65x65x4xf32>
  return %r : tensor<1x65x65x4xf32>
}
// -----
// tiles: 32 32
func.func @conv_224(%I: memref<224x224xf32>, %F: memref<3x3xf32>, %O: memref<222x222xf32>) {
  linalg.conv_2d {root} ins(%I, %F : memref<224x224xf32>, memref<3x3xf32>) outs(%O : memref<222x222xf32>)
  return
}
// -----
// tiles: 0 8 16 2
func.func @max_pool(%I: tensor<1x131x131x4xi32>) -> tensor<1x65x65x4xi32> {
  %least = arith.constant -1000 : i32
  %window = tensor.empty() : tensor<3x3xi32>
  %e = tensor.empty() : tensor<1x65x65x4xi32>
  %z = linalg.fill ins(%least : i32) outs(%e : tensor<1x65x65x4xi32>) -> tensor<1x65x65x4xi32>
  %r = linalg.pooling_nhwc_max {root, strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%I, %window : tensor<1x131x131x4xi32>, tensor<3x3xi32>) outs(%z : tensor<1x65x65x4xi32>) -> tensor<1x65x65x4xi32>
  return %r : tensor<1x65x65x4xi32>
}
// -----
// tiles: 8 4
// lanes: 2 4 4
func.func @mlp(%x: tensor<16x256xf32>, %W: tensor<256x72xf32>, %b: tensor<72xf32>, %V: tensor<72x10xf32>) -> tensor<16x10xf32> {
  %zero = arith.constant 0.0 : f32
  %slope = arith.constant 0.125 : f32
  %e = tensor.empty() : tensor<16x72xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<16x72xf32>) -> tensor<16x72xf32>
  %h = linalg.matmul ins(%x, %W : tensor<16x256xf32>, tensor<256x72xf32>) outs(%z : tensor<16x72xf32>) -> tensor<16x72xf32>
  %biased = linalg.generic {indexing_maps = [#all, #column, #all], iterator_types = ["parallel", "parallel"]}
    ins(%h, %b : tensor<16x72xf32>, tensor<72xf32>) outs(%e : tensor<16x72xf32>) {
  ^bb0(%v: f32, %bias: f32, %o: f32):
    %s = arith.addf %v, %bias : f32
    linalg.yield %s : f32
  } -> tensor<16x72xf32>
  %a = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
    ins(%biased : tensor<16x72xf32>) outs(%e : tensor<16x72xf32>) {
  ^bb0(%v: f32, %o: f32):
    %leak = arith.mulf %v, %slope : f32
    %m = arith.maximumf %v, %leak : f32
    linalg.yield %m : f32
  } -> tensor<16x72xf32>
  %f = tensor.empty() : tensor<16x10xf32>
  %y = linalg.fill ins(%zero : f32) outs(%f : tensor<16x10xf32>) -> tensor<16x10xf32>
  %r = linalg.matmul {root} ins(%a, %V : tensor<16x72xf32>, tensor<72x10xf32>) outs(%y : tensor<16x10xf32>) -> tensor<16x10xf32>
  return %r : tensor<16x10xf32>
}
// -----
// tiles: 16 8
// lanes: 2 8 2
func.func @attention(%Q: tensor<66x16xf32>, %K: tensor<16x80xf32>, %V: tensor<80x16xf32>) -> tensor<66x16xf32> {
  %zero = arith.constant 0.0 : f32
  %least = arith.constant 0xFF800000 : f32
  %scale = arith.constant 0.25 : f32
  %e = tensor.empty() : tensor<66x80xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<66x80xf32>) -> tensor<66x80xf32>
  %scores = linalg.matmul ins(%Q, %K : tensor<66x16xf32>, tensor<16x80xf32>) outs(%z : tensor<66x80xf32>) -> tensor<66x80xf32>
  %rows = tensor.empty() : tensor<66xf32>
  %low = linalg.fill ins(%least : f32) outs(%rows : tensor<66xf32>) -> tensor<66xf32>
  %max = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
    ins(%scores : tensor<66x80xf32>) outs(%low : tensor<66xf32>) {
  ^bb0(%v: f32, %o: f32):
    %m = arith.maximumf %v, %o : f32
    linalg.yield %m : f32
  } -> tensor<66xf32>
  %exp = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
    ins(%scores, %max : tensor<66x80xf32>, tensor<66xf32>) outs(%e : tensor<66x80xf32>) {
  ^bb0(%v: f32, %m: f32, %o: f32):
    %d = arith.subf %v, %m : f32
    %s = arith.mulf %d, %scale : f32
    %x = math.exp %s : f32
    linalg.yield %x : f32
  } -> tensor<66x80xf32>
  %none = linalg.fill ins(%zero : f32) outs(%rows : tensor<66xf32>) -> tensor<66xf32>
  %sum = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
    ins(%exp : tensor<66x80xf32>) outs(%none : tensor<66xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<66xf32>
  %weights = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
    ins(%exp, %sum : tensor<66x80xf32>, tensor<66xf32>) outs(%e : tensor<66x80xf32>) {
  ^bb0(%v: f32, %s: f32, %o: f32):
    %q = arith.divf %v, %s : f32
    linalg.yield %q : f32
  } -> tensor<66x80xf32>
  %f = tensor.empty() : tensor<66x16xf32>
  %y = linalg.fill ins(%zero : f32) outs(%f : tensor<66x16xf32>) -> tensor<66x16xf32>
  %r = linalg.matmul {root} ins(%weights, %V : tensor<66x80xf32>, tensor<80x16xf32>) outs(%y : tensor<66x16xf32>) -> tensor<66x16xf32>
  return %r : tensor<66x16xf32>
}
// -----
// tiles: 8 64
// lanes: 2 8
func.func @layer_norm(%x: tensor<65x256xf32>, %gain: tensor<256xf32>) -> tensor<65x256xf32> {
  %zero = arith.constant 0.0 : f32
  %count = arith.constant 256.0 : f32
  %epsilon = arith.constant 1.0e-5 : f32
  %rows = tensor.empty() : tensor<65xf32>
  %none = linalg.fill ins(%zero : f32) outs(%rows : tensor<65xf32>) -> tensor<65xf32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<65x256xf32>) outs(%none : tensor<65xf32>) dimensions = [1]
  %e = tensor.empty() : tensor<65x256xf32>
  %centred = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
    ins(%x, %sum : tensor<65x256xf32>, tensor<65xf32>) outs(%e : tensor<65x256xf32>) {
  ^bb0(%v: f32, %s: f32, %o: f32):
    %mean = arith.divf %s, %count : f32
    %d = arith.subf %v, %mean : f32
    linalg.yield %d : f32
  } -> tensor<65x256xf32>
  %squares = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
    ins(%centred : tensor<65x256xf32>) outs(%none : tensor<65xf32>) {
  ^bb0(%v: f32, %o: f32):
    %p = arith.mulf %v, %v : f32
    %s = arith.addf %p, %o : f32
    linalg.yield %s : f32
  } -> tensor<65xf32>
  %r = linalg.generic {indexing_maps = [#all, #row, #column, #all], iterator_types = ["parallel", "parallel"]}
    ins(%centred, %squares, %gain : tensor<65x256xf32>, tensor<65xf32>, tensor<256xf32>) outs(%e : tensor<65x256xf32>) attrs = {root} {
  ^bb0(%v: f32, %s: f32, %g: f32, %o: f32):
    %variance = arith.divf %s, %count : f32
    %safe = arith.addf %variance, %epsilon : f32
    %inverse = math.rsqrt %safe : f32
    %unit = arith.mulf %v, %inverse : f32
    %y = arith.mulf %unit, %g : f32
    linalg.yield %y : f32
  } -> tensor<65x256xf32>
  return %r : tensor<65x256xf32>
}
