// expect: no finding
// class: the reference reading has more undefined behaviour than the docs
func.func @f(%a: i8, %b: i8, %s: i8) -> index {
  %i = arith.index_castui %a : i8 to index
  %j = arith.index_castui %b : i8 to index
  %n = arith.index_castui %s : i8 to index
  %p = arith.muli %i, %n : index
  %r = arith.addi %p, %j : index
  return %r : index
}
// becomes
func.func @f(%a: i8, %b: i8, %s: i8) -> index {
  %i = arith.index_castui %a : i8 to index
  %j = arith.index_castui %b : i8 to index
  %n = arith.index_castui %s : i8 to index
  %r = affine.linearize_index [%i, %j] by (%n) : index
  return %r : index
}
