// expect: no finding
// class: events and symbols are matched by spelling
func.func @f(%v: vector<2xi32>) {
  vector.print %v : vector<2xi32>
  return
}
// becomes
func.func @f(%v: vector<2xi32>) {
  %a = vector.extract %v[0] : i32 from vector<2xi32>
  %b = vector.extract %v[1] : i32 from vector<2xi32>
  vector.print punctuation <open>
  vector.print %a : i32 punctuation <no_punctuation>
  vector.print punctuation <comma>
  vector.print %b : i32 punctuation <no_punctuation>
  vector.print punctuation <close>
  vector.print
  return
}
