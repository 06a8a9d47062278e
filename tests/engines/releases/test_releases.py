"""Each release reads today's spelling after a downgrade, and its output upgrades to the same."""

import subprocess

import pytest

from foldcheck.engines import make_engine
from foldcheck.engines.releases.respelling import read_respelt, release_of
from foldcheck.ir import Program, programs_in

TODAY = """
func.func @slices(%t: tensor<8x?xf32>, %i: index, %f: f32) -> (tensor<2x?xf32>, tensor<?x?xf32>) {
  %e = tensor.empty(%i) : tensor<2x?xf32>
  %s = tensor.extract_slice %t[1, %i] [2, %i] [%i, 1] : tensor<8x?xf32> to tensor<2x?xf32>
  %r = tensor.insert_slice %s into %e[0, %i] [2, %i] [1, 1] : tensor<2x?xf32> into tensor<2x?xf32>
  %p = tensor.pad %t low[%i, 1] high[0, %i] {
  ^bb0(%a: index, %b: index):
    tensor.yield %f : f32
  } : tensor<8x?xf32> to tensor<?x?xf32>
  return %r, %p : tensor<2x?xf32>, tensor<?x?xf32>
}
func.func @expand(%t: tensor<6xi8>) -> tensor<2x3xi8> {
  %e = tensor.expand_shape %t [[0, 1]] output_shape [2, 3] : tensor<6xi8> into tensor<2x3xi8>
  return %e : tensor<2x3xi8>
}
func.func @floats(%a: f32, %b: f32) -> (f32, i1) {
  %z = complex.constant [0xFFF0000000000000 : f64, 1.0 : f64] : complex<f64>
  %m = arith.maximumf %a, %b : f32
  %n = math.absf %m : f32
  %c = arith.cmpf olt, %n, %b : f32
  return %n, %c : f32, i1
}
func.func @vectors(%v: vector<2x3xf32>, %m: memref<4xf32>, %i: index, %f: f32) {
  %t = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %e = vector.extract %t[1] : vector<2xf32> from vector<3x2xf32>
  %n = vector.insert %f, %e[0] : f32 into vector<2xf32>
  %s = vector.shuffle %e, %n [0, 3] : vector<2xf32>, vector<2xf32>
  %k = vector.constant_mask [1, 2] : vector<2x3xi1>
  %r = vector.multi_reduction <maximumf>, %v, %s [1] : vector<2x3xf32> to vector<2xf32>
  %q = vector.reduction <minimumf>, %r : vector<2xf32> into f32
  %l = vector.transfer_read %m[%i], %f : memref<4xf32>, vector<2xf32>
  %c = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>,
    affine_map<(i) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %l, %s, %q
    : vector<2xf32>, vector<2xf32> into f32
  return
}
func.func @generic(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
func.func @loops(%n: index, %x: i8, %m: memref<4xi8>) -> i8 {
  %p:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x, %x) -> (i8, i8) {
    scf.reduce(%x, %x : i8, i8) {
    ^bb0(%a: i8, %b: i8):
      scf.reduce.return %a : i8
    }, {
    ^bb0(%a: i8, %b: i8):
      scf.reduce.return %b : i8
    }
  }
  %r = affine.for %i = 0 to %n iter_args(%a = %x) -> i8 {
    affine.yield %p#1 : i8
  }
  %q = affine.parallel (%i) = (0) to (4) reduce ("andi") -> i8 {
    affine.yield %x : i8
  }
  %k = memref.atomic_rmw andi %r, %m[%n] : (i8, memref<4xi8>) -> i8
  return %k : i8
}
func.func @branches(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^a(%x : i32), ^b
^a(%y: i32):
  return %y : i32
^b:
  cf.switch %x : i32, [default: ^b, 1: ^a(%x : i32), 2: ^b]
}
func.func @views(%m: memref<4x?xi8, strided<[?, 1], offset: ?>>, %n: memref<4x4xi8>) {
  %v = memref.subview %n[1, 0] [2, 2] [1, 2] : memref<4x4xi8>
    to memref<2x2xi8, strided<[4, 2], offset: 4>>
  return
}
func.func @since16(%t: tensor<4xf32>, %i: index) -> tensor<4xf32> {
  %d:2 = affine.delinearize_index %i into (%i, %i) : index, index
  %r = linalg.map { math.absf } ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)
  return %r : tensor<4xf32>
}
"""


def generic(opt, text):
    command = [opt, "--mlir-print-op-generic"]
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def programs(opt22):
    return list(programs_in(read_respelt(generic(opt22, TODAY))))


def test_a_round_trip_through_each_release_changes_nothing(any_opt, programs):
    usable = [p for p in programs if p.name != "since16" or not any_opt.endswith("15")]
    for program, back in zip(usable, make_engine(any_opt).fold_with(usable, ()), strict=True):
        assert isinstance(back, Program), (program.name, back.reason)
        assert back.same_as(program), f"{program}\n{back}"


def test_a_downgrade_keeps_the_meaning_of_a_renumbered_kind(any_opt, programs):
    (shown,) = make_engine(any_opt).show([p for p in programs if p.name == "loops"])
    assert "atomic_rmw andi" in shown
    assert 'reduce ("andi")' in shown


def test_an_old_file_shows_its_release(tool, programs):
    for major in (15, 16, 19, 22):
        engine = make_engine(tool(f"mlir-opt-{major}"))
        text = "".join(engine.source(p) for p in programs if p.name in ("slices", "vectors"))
        assert release_of(text).major == major


def test_exact_has_no_meaning_before_22(any_opt):
    text = "func.func @f(%x: i8) -> i8 { %r = arith.divsi %x, %x {isExact} : i8 return %r : i8 }"
    (program,) = programs_in(make_engine(any_opt).read(generic(any_opt, text)))
    assert ("isExact" in program.entry.operations[0].attributes) == any_opt.endswith("22")


STRAYS = {
    "indexing_maps": """
func.func @f(%a: memref<2x2xi8>, %b: memref<2xi8>, %c: memref<2xi8>) {
  linalg.matvec {indexing_maps = [affine_map<(m, k) -> (k, m)>, affine_map<(m, k) -> (k)>,
    affine_map<(m, k) -> (m)>]} ins(%a, %b : memref<2x2xi8>, memref<2xi8>) outs(%c : memref<2xi8>)
  return
}""",
    "mask_in_vector_order": """
func.func @f(%t: tensor<2x2xi8>, %i: index, %p: i8, %k: vector<2x2xi1>) -> vector<2x2xi8> {
  %r = vector.transfer_read %t[%i, %i], %p, %k
    {mask_in_vector_order, permutation_map = affine_map<(a, b) -> (b, a)>}
    : tensor<2x2xi8>, vector<2x2xi8>
  return %r : vector<2x2xi8>
}""",
}


@pytest.mark.parametrize("key", STRAYS)
@pytest.mark.parametrize("major", [15, 16])
def test_a_stray_attribute_is_not_taken_for_the_ops_own(tool, major, key):
    opt = tool(f"mlir-opt-{major}")
    text = generic(opt, STRAYS[key])
    assert key in text
    for operations in (make_engine(opt).read(text), read_respelt(text)):
        (program,) = programs_in(operations)
        # Every such mask of MLIR 15 is in the vector's order.
        is_meant = (major, key) == (15, "mask_in_vector_order")
        assert (key in program.entry.operations[0].attributes) == is_meant
