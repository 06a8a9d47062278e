// expect: no proof
// class: the reference reading has more undefined behaviour than the docs
func.func @f(%i: index, %j: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.linearize_index [%i, %j] by (%c0) : index
  return %r : index
}
// becomes
func.func @f(%i: index, %j: index) -> index {
  return %i : index
}
