// expect: no proof
// class: reading loses text
func.func @f(%x: i32) {
  "my.report"() {where = loc("a.c":1:1)} : () -> ()
  return
}
// becomes
func.func @f(%x: i32) {
  "my.report"() {where = loc("b.c":1:1)} : () -> ()
  return
}
