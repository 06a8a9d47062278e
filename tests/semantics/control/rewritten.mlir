// Functions that `--canonicalize` changes, and gets right.

func.func @parallel_with_unit_dimensions(%m: memref<?x?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %c9 = arith.constant 9 : index
  %v = arith.constant 5 : i32
  scf.parallel (%i, %j, %k) = (%c0, %c3, %c6) to (%c1, %c9, %c9) step (%c1, %c2, %c3) {
    memref.store %v, %m[%i, %j, %k] : memref<?x?x?xi32>
    scf.reduce
  }
  return
}

func.func @nested_parallel(%m: memref<?x?xf32>, %n: index) -> memref<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %out = memref.alloc(%rows, %n) : memref<?x?xf32>
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {
      %v = memref.load %m[%i, %j] : memref<?x?xf32>
      memref.store %v, %out[%i, %j] : memref<?x?xf32>
      scf.reduce
    }
    scf.reduce
  }
  return %out : memref<?x?xf32>
}

func.func @one_trip_float_reduction(%a: f32, %b: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%a) -> f32 {
    scf.reduce(%b : f32) {
    ^bb0(%x: f32, %y: f32):
      %s = arith.addf %x, %y : f32
      scf.reduce.return %s : f32
    }
  }
  return %r : f32
}

func.func private @effect()
func.func private @use(index)
func.func private @make() -> i32
func.func private @step(tensor<?x?xf32>) -> tensor<32x1024xf32>

func.func @unused_result_of_if(%c: i1) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.if %c -> (index, index) {
    func.call @effect() : () -> ()
    scf.yield %c0, %c1 : index, index
  } else {
    scf.yield %c1, %c0 : index, index
  }
  return %r#1 : index
}

func.func @two_ifs_on_opposite_conditions(%c: i1) -> (i32, i32) {
  %true = arith.constant true
  %a = scf.if %c -> i32 {
    %v = "demo.first"() : () -> i32
    scf.yield %v : i32
  } else {
    %v = "demo.second"() : () -> i32
    scf.yield %v : i32
  }
  %not = arith.xori %c, %true : i1
  %b = scf.if %not -> i32 {
    %v = "demo.third"(%a) : (i32) -> i32
    scf.yield %v : i32
  } else {
    %v = "demo.fourth"(%a) : (i32) -> i32
    scf.yield %v : i32
  }
  return %a, %b : i32, i32
}

func.func @condition_known_inside(%c: i1) -> !demo.handle {
  %r = scf.if %c -> !demo.handle {
    %v = "demo.open"(%c) : (i1) -> !demo.handle
    scf.yield %v : !demo.handle
  } else {
    %v = "demo.other"(%c) : (i1) -> !demo.handle
    scf.yield %v : !demo.handle
  }
  return %r : !demo.handle
}

func.func @passed_through(%lb: index, %ub: index, %step: index) -> (i32, i32) {
  %a = func.call @make() : () -> i32
  %r:2 = scf.for %i = %lb to %ub step %step iter_args(%x = %a, %y = %a) -> (i32, i32) {
    %n = func.call @make() : () -> i32
    scf.yield %x, %n : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @dead_carried_value_in_a_long_nest(%m: memref<1024x1024xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1024 : index
  %zero = arith.constant 0 : i32
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%dead = %x, %sum = %x) -> (i32, i32) {
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%t = %sum) -> i32 {
      %v = memref.load %m[%i, %j] : memref<1024x1024xi32>
      %w = arith.addi %v, %zero : i32
      %u = arith.muli %t, %w : i32
      memref.store %u, %m[%j, %i] : memref<1024x1024xi32>
      scf.yield %u : i32
    }
    %d = arith.muli %dead, %s : i32
    scf.yield %d, %s : i32, i32
  }
  return %r#1 : i32
}

func.func @cast_of_a_carried_tensor(%t: tensor<32x1024xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %n = arith.constant 1024 : index
  %d = tensor.cast %t : tensor<32x1024xf32> to tensor<?x?xf32>
  %r = scf.for %i = %c0 to %n step %c32 iter_args(%x = %d) -> tensor<?x?xf32> {
    %z = func.call @step(%x) : (tensor<?x?xf32>) -> tensor<32x1024xf32>
    %y = tensor.cast %z : tensor<32x1024xf32> to tensor<?x?xf32>
    scf.yield %y : tensor<?x?xf32>
  }
  return %r : tensor<?x?xf32>
}

func.func @one_trip_from_opaque_start() {
  %c42 = arith.constant 42 : index
  %c43 = arith.constant 43 : index
  %c1 = arith.constant 1 : index
  %init = "test.init"() : () -> i32
  %r = scf.for %i = %c42 to %c43 step %c1 iter_args(%x = %init) -> i32 {
    %y = "test.op"(%i, %x) : (index, i32) -> i32
    scf.yield %y : i32
  }
  "test.consume"(%r) : (i32) -> ()
  return
}

func.func @while_with_unused_values(%x: i32, %y: f64) -> i32 {
  %r:2 = scf.while (%a = %x, %b = %y) : (i32, f64) -> (i32, i1) {
    %c = "test.condition"(%a) : (i32) -> i1
    scf.condition(%c) %a, %c : i32, i1
  } do {
  ^bb0(%a: i32, %c: i1):
    %n = "test.next"(%a, %c) : (i32, i1) -> i32
    scf.yield %n, %y : i32, f64
  }
  return %r#0 : i32
}

func.func @while_on_tensors(%t: tensor<i32>, %limit: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %one = arith.constant dense<1> : tensor<i32>
  %r:2 = scf.while (%a = %t, %b = %one) : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>) {
    %c = arith.cmpi slt, %a, %limit : tensor<i32>
    %go = tensor.extract %c[] : tensor<i1>
    scf.condition(%go) %a, %b : tensor<i32>, tensor<i32>
  } do {
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %n = arith.addi %a, %b : tensor<i32>
    scf.yield %n, %b : tensor<i32>, tensor<i32>
  }
  return %r#0, %r#1 : tensor<i32>, tensor<i32>
}

func.func @region_of_several_blocks() {
  "test.begin"() : () -> ()
  %v = scf.execute_region -> i64 {
    %c = "test.cmp"() : () -> i1
    cf.cond_br %c, ^a, ^b
  ^a:
    %x = "test.left"() : () -> i64
    scf.yield %x : i64
  ^b:
    %y = "test.right"() : () -> i64
    scf.yield %y : i64
  }
  "test.end"(%v) : (i64) -> ()
  return
}

func.func @constant_index_switch() -> f32 {
  %c1 = arith.constant 1 : index
  %r = scf.index_switch %c1 -> f32
  case 1 {
    %y = "test.one"() : () -> f32
    scf.yield %y : f32
  }
  default {
    %y = arith.constant 42.0 : f32
    scf.yield %y : f32
  }
  return %r : f32
}

func.func @forall_with_constant_bounds(%t: tensor<?x10xf32>, %out: tensor<?x10xf32>) -> tensor<?x10xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %t, %c0 : tensor<?x10xf32>
  %cols = tensor.dim %t, %c1 : tensor<?x10xf32>
  %r = scf.forall (%i, %j) = (%c0, %c0) to (%rows, %cols) step (%c1, %c1) shared_outs(%o = %out) -> tensor<?x10xf32> {
    %s = tensor.extract_slice %t[%i, %j] [1, 1] [1, 1] : tensor<?x10xf32> to tensor<1x1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i, %j] [1, 1] [1, 1] : tensor<1x1xf32> into tensor<?x10xf32>
    }
  }
  return %r : tensor<?x10xf32>
}

func.func @forall_with_a_unit_dimension(%out: tensor<8x8xf32>, %v: f32) -> tensor<8x8xf32> {
  %r = scf.forall (%i, %j) in (1, 4) shared_outs(%o = %out) -> tensor<8x8xf32> {
    %s = tensor.extract_slice %o[%i, %j] [2, 1] [1, 1] : tensor<8x8xf32> to tensor<2x1xf32>
    %f = linalg.fill ins(%v : f32) outs(%s : tensor<2x1xf32>) -> tensor<2x1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %f into %o[%i, %j] [2, 1] [1, 1] : tensor<2x1xf32> into tensor<8x8xf32>
    }
  }
  return %r : tensor<8x8xf32>
}

func.func @unknown_terminators(%c: i1, %x: i32) {
  %true = arith.constant true
  "demo.jump"()[^a, ^b] : () -> ()
^a:
  cf.cond_br %true, ^c(%x : i32), ^b
^b:
  "demo.stop"() : () -> ()
^c(%y: i32):
  "demo.finish"(%y) : (i32) -> ()
}

func.func @switch_inside_its_own_case(%flag: i32, %a: f32, %b: f32) {
  cf.switch %flag : i32, [default: ^out(%a : f32), 42: ^again]
^again:
  "demo.op"() : () -> ()
  cf.switch %flag : i32, [default: ^out(%a : f32), 42: ^out(%b : f32), 43: ^other]
^other:
  "demo.other"() : () -> ()
  return
^out(%v: f32):
  "demo.use"(%v) : (f32) -> ()
  return
}

func.func @branch_to_a_block_that_loops_for_ever(%c: i1) {
  cf.cond_br %c, ^a, ^out
^a:
  cf.br ^b
^b:
  cf.br ^b
^out:
  cf.br ^end
^end:
  return
}

func.func @branch_to_unreachable(%c: i1, %x: i32) -> i32 {
  %true = arith.constant true
  cf.assert %true, "holds"
  cf.cond_br %c, ^a, ^b
^a:
  ub.unreachable
^b:
  return %x : i32
}

func.func @call_through_a_constant(%i: index) {
  %f = func.constant @use : (index) -> ()
  func.call_indirect %f(%i) : (index) -> ()
  return
}

func.func @factorial(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %done = arith.cmpi sle, %n, %zero : i32
  %r = scf.if %done -> i32 {
    scf.yield %one : i32
  } else {
    %m = arith.subi %n, %one : i32
    %same = arith.muli %m, %one : i32
    %f = func.call @factorial(%same) : (i32) -> i32
    %p = arith.muli %f, %n : i32
    scf.yield %p : i32
  }
  return %r : i32
}

func.func @cast_there_and_back(%x: i32, %y: f32) -> (i32, f32) {
  %t = builtin.unrealized_conversion_cast %x, %y : i32, f32 to !demo.pair
  %r:2 = builtin.unrealized_conversion_cast %t : !demo.pair to i32, f32
  return %r#0, %r#1 : i32, f32
}

func.func @folds_inside_an_unknown_region(%x: i32) {
  "demo.region"() ({
  ^bb0(%y: i32):
    %zero = arith.constant 0 : i32
    %s = arith.addi %y, %zero : i32
    "demo.yield"(%s, %x) : (i32, i32) -> ()
  }) : () -> ()
  return
}

func.func @composed_maps_in_a_nest() {
  %m = memref.alloc() : memref<16x16xf32>
  affine.for %i = 0 to 15 {
    affine.for %j = 1 to 16 {
      %a = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
      %b = affine.apply affine_map<(d0) -> (d0 - 1)>(%j)
      %c = affine.apply affine_map<(d0, d1) -> ((d0 + d1) floordiv 2)>(%a, %b)
      %v = memref.load %m[%c, %b] : memref<16x16xf32>
      memref.store %v, %m[%a, %c] : memref<16x16xf32>
    }
  }
  return
}

func.func @composed_maps_with_symbols(%m: memref<?x?xf32>, %n: index, %v: f32) {
  %c4 = arith.constant 4 : index
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to %n {
      %a = affine.apply affine_map<(d0)[s0] -> (d0 ceildiv s0)>(%i)[%c4]
      %b = affine.apply affine_map<(d0, d1)[s0] -> (d0 * 2 + d1 mod 3 + s0)>(%a, %j)[%n]
      affine.store %v, %m[%a, %b] : memref<?x?xf32>
      "demo.use"(%b) : (index) -> ()
    }
  }
  return
}

func.func @empty_affine_loops(%x: index, %n: index) -> index {
  affine.for %i = 0 to 10 {
  }
  %r = affine.for %i = 0 to 100000 iter_args(%a = %x) -> index {
    affine.yield %n : index
  }
  return %r : index
}

func.func @bounds_that_fold(%n: index) {
  %c9 = arith.constant 9 : index
  %c1 = arith.constant 1 : index
  %low = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%c9)
  affine.for %i = max affine_map<()[s0, s1] -> (s0, s1)>()[%low, %c1] to min affine_map<()[s0, s1] -> (s0 * 1000, s1)>()[%c9, %n] {
    "demo.use"(%i) : (index) -> ()
  }
  return
}

func.func @operand_bounds_simplify_a_map(%m: memref<?xf32>) {
  affine.for %i = 0 to 1024 step 32 {
    affine.for %j = 0 to 32 {
      %v = affine.load %m[(%i + %j) floordiv 32] : memref<?xf32>
      "demo.use"(%v) : (f32) -> ()
    }
  }
  return
}

func.func @affine_if_that_always_holds(%n: index) {
  %c1022 = arith.constant 1022 : index
  affine.for %i = 0 to %n {
    affine.if affine_set<(d0)[s0, s1] : (d0 >= 0, s0 - d0 >= 0, s1 - 1 >= 0)>(%i)[%c1022, %n] {
      "demo.use"(%i) : (index) -> ()
    }
    affine.if affine_set<() : (0 == 0)>() {
      func.call @effect() : () -> ()
    }
  }
  return
}

func.func @merged_minimums(%a: index, %b: index, %c: index) -> index {
  %x = affine.min affine_map<()[s0] -> (16, s0 * 8)>()[%a]
  %y = affine.min affine_map<(d0)[s0] -> (d0, s0 + 4, s0 + 4)>(%x)[%b]
  %z = affine.max affine_map<(d0)[s0] -> (d0 * 2, s0)>(%y)[%c]
  return %z : index
}

func.func @affine_parallel_bounds(%m: memref<100x100xf32>, %v: f32) {
  %c10 = arith.constant 10 : index
  affine.parallel (%i, %j) = (0, 0) to (%c10 * 10, symbol(%c10)) {
    %k = affine.apply affine_map<(d0) -> (d0 + 1)>(%j)
    affine.store %v, %m[%i, %k] : memref<100x100xf32>
    affine.prefetch %m[%i, %k], read, locality<3>, data : memref<100x100xf32>
  }
  return
}

func.func @affine_vectors(%m: memref<100xf32>, %n: index) {
  affine.for %i = 0 to 1024 {
    %k = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 16 + s0)>(%i)[%n]
    %v = affine.vector_load %m[%k] : memref<100xf32>, vector<8xf32>
    "demo.use"(%v) : (vector<8xf32>) -> ()
    affine.vector_store %v, %m[%k + 1] : memref<100xf32>, vector<8xf32>
  }
  return
}

func.func @unit_basis(%x: index, %n: index) -> (index, index, index, index) {
  %c1 = arith.constant 1 : index
  %r:4 = affine.delinearize_index %x into (%c1, %n, %c1, 4) : index, index, index, index
  return %r#0, %r#1, %r#2, %r#3 : index, index, index, index
}

func.func @linearize_of_delinearize(%x: index, %y: index, %n: index) -> index {
  %r:3 = affine.delinearize_index %x into (4, %n, 8) : index, index, index
  %l = affine.linearize_index [%y, %r#0, %r#1, %r#2] by (9, 4, %n, 8) : index
  return %l : index
}

func.func @delinearize_of_linearize(%a: index, %b: index) -> (index, index, index) {
  %l = affine.linearize_index disjoint [%a, %b] by (3, 32) : index
  %r:3 = affine.delinearize_index %l into (3, 8, 4) : index, index, index
  return %r#0, %r#1, %r#2 : index, index, index
}

func.func @registered_op_left_alone(%x: i32, %p: !llvm.ptr) -> i32 {
  %zero = arith.constant 0 : i32
  %s = arith.addi %x, %zero : i32
  llvm.store %s, %p : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}
