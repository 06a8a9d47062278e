// nneg-makes-extensions-equal: proved
func.func @f(%x: i8) -> i16 {
  %r = arith.[[extui %x nneg|extsi %x]] : i8 to i16
  return %r : i16
}

// nneg-is-added: wrong
func.func @f(%x: i8) -> i16 {
  %r = arith.extui %x [[|nneg]] : i8 to i16
  return %r : i16
}

// nneg-is-added-across-index: wrong
func.func @f(%x: i8) -> index {
  %r = arith.index_castui %x [[|nneg]] : i8 to index
  return %r : index
}

// nneg-to-float: proved
func.func @f(%x: i8) -> f16 {
  %r = arith.[[uitofp %x nneg|sitofp %x]] : i8 to f16
  return %r : f16
}

// borrow: proved
func.func @f(%x: i8, %y: i8) -> i1 {
  [[%d, %r = arith.subui_extended %x, %y : i8, i1|%r = arith.cmpi ult, %x, %y : i8]]
  return %r : i1
}

// borrow-is-no-carry: wrong
func.func @f(%x: i8, %y: i8) -> i1 {
  %d, %r = arith.[[subui|addui]]_extended %x, %y : i8, i1
  return %r : i1
}

// mode-is-dropped: wrong
func.func @f(%x: f32, %y: f32) -> f32 {
  %r = arith.mulf %x, %y [[upward|]] : f32
  return %r : f32
}

// even-is-the-default: proved
func.func @f(%x: f32, %y: f32) -> f32 {
  %r = arith.divf %x, %y [[to_nearest_even|]] : f32
  return %r : f32
}

// mode-commutes: proved
func.func @f(%x: f32, %y: f32) -> f32 {
  %r = arith.addf [[%x, %y|%y, %x]] downward : f32
  return %r : f32
}

// division-does-not: wrong
func.func @f(%x: f32, %y: f32) -> f32 {
  %r = arith.divf [[%x, %y|%y, %x]] downward : f32
  return %r : f32
}

// the-solver-rounds-by-mode: proved
func.func @f(%x: f16) -> f16 {
  %c = arith.constant 2.0 : f16
  %r = arith.[[addf %x, %x|mulf %x, %c]] toward_zero : f16
  return %r : f16
}

// cancels-to-negative-zero: proved
func.func @f() -> f32 {
  %a = arith.constant 1.0 : f32
  %r = [[arith.subf %a, %a downward : f32|arith.constant -0.0 : f32]]
  return %r : f32
}

// cancels-to-zero: proved
func.func @f() -> f32 {
  %a = arith.constant 1.0 : f32
  %r = [[arith.subf %a, %a upward : f32|arith.constant 0.0 : f32]]
  return %r : f32
}

// stops-short-of-infinity: proved
func.func @f() -> f16 {
  %a = arith.constant 65504.0 : f16
  %r = [[arith.addf %a, %a toward_zero : f16|arith.constant 65504.0 : f16]]
  return %r : f16
}

// tie-goes-away: proved
func.func @f() -> f16 {
  %a = arith.constant 2048.0 : f16
  %b = arith.constant 1.0 : f16
  %r = [[arith.addf %a, %b to_nearest_away : f16|arith.constant 2050.0 : f16]]
  return %r : f16
}

// far-smaller-term-counts: proved
func.func @f() -> f32 {
  %a = arith.constant 1.0 : f32
  %b = arith.constant 1.0e-44 : f32
  %r = [[math.fma %a, %a, %b upward : f32|arith.constant 0x3F800001 : f32]]
  return %r : f32
}

// narrow-format: proved
func.func @f() -> f8E4M3FN {
  %a = arith.constant 16.0 : f8E4M3FN
  %b = arith.constant 0.25 : f8E4M3FN
  %r = [[arith.addf %a, %b upward : f8E4M3FN|arith.constant 18.0 : f8E4M3FN]]
  return %r : f8E4M3FN
}

// convertf-rounds: proved
func.func @f() -> bf16 {
  %a = arith.constant 257.0 : f16
  %r = [[arith.convertf %a upward : f16 to bf16|arith.constant 258.0 : bf16]]
  return %r : bf16
}

// denormal-keeps-its-sign: proved
func.func @f() -> f32 {
  %a = arith.constant 0x807FFFFF : f32
  %r = [[arith.flush_denormals %a : f32|arith.constant -0.0 : f32]]
  return %r : f32
}

// least-normal-stays: proved
func.func @f() -> f32 {
  %a = arith.constant 0x00800000 : f32
  %r = [[arith.flush_denormals %a : f32|arith.constant 0x00800000 : f32]]
  return %r : f32
}

// zeros-are-ordered: wrong
func.func @f() -> f32 {
  %a = arith.constant 0.0 : f32
  %b = arith.constant -0.0 : f32
  %r = [[arith.maximumnumf %a, %b : f32|arith.constant -0.0 : f32]]
  return %r : f32
}

// nsz-frees-two-zeros: judged
func.func @f() -> f32 {
  %a = arith.constant 0.0 : f32
  %b = arith.constant -0.0 : f32
  %r = [[arith.maximumnumf %a, %b fastmath<nsz> : f32|arith.constant -0.0 : f32]]
  return %r : f32
}

// nsz-keeps-a-shared-sign: wrong
func.func @f() -> f32 {
  %a = arith.constant -0.0 : f32
  %r = [[arith.minimumnumf %a, %a fastmath<nsz> : f32|arith.constant 0.0 : f32]]
  return %r : f32
}

// signalling-nan-loses: wrong
func.func @f() -> f32 {
  %a = arith.constant 0x7F800001 : f32
  %b = arith.constant 1.0 : f32
  %r = [[arith.minimumnumf %a, %b : f32|arith.constant 0x7FC00000 : f32]]
  return %r : f32
}

// ordered-becomes-unordered: wrong
func.func @f(%x: f32, %y: f32) -> f32 {
  %r = arith.[[maximumnumf|maxnumf]] %x, %y : f32
  return %r : f32
}

// clamp: proved
func.func @f() -> f32 {
  %a = arith.constant 3.0 : f32
  %b = arith.constant 1.0 : f32
  %c = arith.constant 2.0 : f32
  %r = [[math.clampf %a to [%b, %c] : f32|arith.constant 2.0 : f32]]
  return %r : f32
}

// clamp-to-nothing: proved
func.func @f() -> f32 {
  %a = arith.constant 3.0 : f32
  %b = arith.constant 1.0 : f32
  %c = arith.constant 2.0 : f32
  %r = [[math.clampf %a to [%c, %b] : f32|arith.constant 7.0 : f32]]
  return %r : f32
}

// narrow-step: proved
func.func @f() -> i8 {
  %s = vector.step : vector<300xi8>
  %r = [[vector.extract %s[258] : i8 from vector<300xi8>|arith.constant 2 : i8]]
  return %r : i8
}

// reduction-gains-a-flag: wrong
func.func @f(%v: vector<2xf32>, %x: f32) -> f32 {
  %r = "vector.multi_reduction"(%v, %x) <{kind = #vector.kind<maximumnumf>, reduction_dims = array<i64: 0>, fastmath = #arith.fastmath<[[none|nnan]]>}> : (vector<2xf32>, f32) -> f32
  return %r : f32
}

// invariant-is-added: no proof
func.func @f(%m: memref<4xi8>, %i: index) -> i8 {
  %r = memref.load %m[%i] [[|invariant(true)]] : memref<4xi8>
  return %r : i8
}

// invariant-at-another-place: wrong
func.func @f(%m: memref<4xi8>, %i: index, %j: index) -> i8 {
  %r = memref.load %m[ [[%i|%j]] ] invariant(true) : memref<4xi8>
  return %r : i8
}

// invariant-moves-past-a-store: no finding
func.func @f(%m: memref<4xi8>, %i: index, %x: i8) -> i8 {
  [[|memref.store %x, %m[%i] : memref<4xi8>]]
  %r = memref.load %m[%i] invariant(true) : memref<4xi8>
  [[memref.store %x, %m[%i] : memref<4xi8>|]]
  return %r : i8
}

// alignment-is-added: no proof
func.func @f(%m: memref<4xi8>) -> i8 {
  %r = "affine.load"(%m) <{map = affine_map<() -> (1)>[[|, alignment = 4]]}> : (memref<4xi8>) -> i8
  return %r : i8
}

// parallel-loses-unsigned: wrong
func.func @f(%x: i8) -> i8 {
  %a = arith.constant 9223372036854775807 : index
  %b = arith.constant -9223372036854775807 : index
  %s = arith.constant 1 : index
  %r = "scf.parallel"(%a, %b, %s, %x) <{operandSegmentSizes = array<i32: 1, 1, 1, 1>[[, unsignedCmp|]]}> ({
  ^bb0(%i: index):
    scf.reduce(%x : i8) {
    ^bb0(%p: i8, %q: i8):
      %t = arith.addi %p, %q : i8
      scf.reduce.return %t : i8
    }
  }) : (index, index, index, i8) -> i8
  return %r : i8
}

// scale-serves-a-block: proved
func.func @f(%c: tensor<f32>) -> f32 {
  %a = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %s = arith.constant dense<[2.0, 4.0]> : tensor<2xf32>
  %t = arith.constant dense<1.0> : tensor<f32>
  %d = linalg.scaled_contract indexing_maps = [affine_map<(k) -> (k)>,
    affine_map<(k) -> (k floordiv 2)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>,
    affine_map<(k) -> ()>] ins(%a, %s, %a, %t : tensor<3xf32>, tensor<2xf32>, tensor<3xf32>,
    tensor<f32>) outs(%t : tensor<f32>) -> tensor<f32>
  %r = [[tensor.extract %d[] : tensor<f32>|arith.constant 47.0 : f32]]
  return %r : f32
}
