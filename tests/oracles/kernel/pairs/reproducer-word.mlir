// expect: no proof
// class: reading loses text
func.func @f() {
  vector.print str "mlir_reproducer"
  return
}
// becomes
func.func @f() {
  vector.print str "ignored_options"
  return
}
