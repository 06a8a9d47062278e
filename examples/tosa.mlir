// One use of each op is enough: foldcheck varies the types, constants and attributes.

func.func @arithmetic(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.add %x, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %1 = tosa.sub %0, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %2 = tosa.mul %1, %x, %shift : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  %3 = tosa.intdiv %2, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %4 = tosa.negate %3, %zero, %zero : (tensor<4xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4xi32>
  %5 = tosa.abs %4 : (tensor<4xi32>) -> tensor<4xi32>
  return %5 : tensor<4xi32>
}

func.func @choices(%x: tensor<4xi8>, %y: tensor<4xi8>) -> tensor<4xi32> {
  %0 = tosa.greater %x, %y : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi1>
  %1 = tosa.logical_not %0 : (tensor<4xi1>) -> tensor<4xi1>
  %2 = tosa.select %1, %x, %y : (tensor<4xi1>, tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  %3 = tosa.clamp %2 {min_val = -3 : i8, max_val = 5 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  %4 = tosa.cast %3 : (tensor<4xi8>) -> tensor<4xi32>
  return %4 : tensor<4xi32>
}

func.func @image(%x: tensor<1x2x2x1xi8>) -> tensor<1x3x3x1xi8> {
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zero = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %zero, %zero {mode = NEAREST_NEIGHBOR}
    : (tensor<1x2x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x3x1xi8>
  return %0 : tensor<1x3x3x1xi8>
}
