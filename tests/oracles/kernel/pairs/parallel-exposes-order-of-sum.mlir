// expect: no proof
// class: one schedule stands for a parallel program
func.func @f(%x: vector<3xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0.0 : f32
  %p = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%z) -> f32 {
    %v = vector.extract %x[%i] : f32 from vector<3xf32>
    scf.reduce(%v : f32) {
    ^bb0(%a: f32, %b: f32):
      %s = arith.addf %a, %b : f32
      scf.reduce.return %s : f32
    }
  }
  %q = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %z) -> f32 {
    %v = vector.extract %x[%i] : f32 from vector<3xf32>
    %s = arith.addf %a, %v : f32
    scf.yield %s : f32
  }
  return %q : f32
}
// becomes
func.func @f(%x: vector<3xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0.0 : f32
  %p = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%z) -> f32 {
    %v = vector.extract %x[%i] : f32 from vector<3xf32>
    scf.reduce(%v : f32) {
    ^bb0(%a: f32, %b: f32):
      %s = arith.addf %a, %b : f32
      scf.reduce.return %s : f32
    }
  }
  %q = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %z) -> f32 {
    %v = vector.extract %x[%i] : f32 from vector<3xf32>
    %s = arith.addf %a, %v : f32
    scf.yield %s : f32
  }
  return %p : f32
}
