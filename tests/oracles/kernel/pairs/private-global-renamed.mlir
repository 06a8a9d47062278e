// expect: judged
// class: a function is judged without its module
memref.global "private" @g : memref<i32> = dense<5>
func.func @f(%x: i32) -> i32 {
  %m = memref.get_global @g : memref<i32>
  %v = memref.load %m[] : memref<i32>
  memref.store %x, %m[] : memref<i32>
  return %v : i32
}
// becomes
memref.global "private" @g_0 : memref<i32> = dense<5>
func.func @f(%x: i32) -> i32 {
  %m = memref.get_global @g_0 : memref<i32>
  %v = memref.load %m[] : memref<i32>
  memref.store %x, %m[] : memref<i32>
  return %v : i32
}
