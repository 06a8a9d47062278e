"""Differences that lie in what a meaning could overlook, or under a doubtful undefined case."""

import pytest

from foldcheck.reasons import Ground


def test_unknown_code_may_give_back_the_buffer_that_it_was_given(edited):
    body = """
        %a = memref.alloc() : memref<i32>
        %b = "a.same"(%a) : (memref<i32>) -> memref<i32>
        memref.store %k1, %a[] : memref<i32>
        memref.store %k2, %b[] : memref<i32>
        %x = memref.load %a[] : memref<i32>
        return %x : i32"""
    assert edited("() -> i32", body, "return %x", "return %k1").verdict == "wrong"


@pytest.mark.parametrize(
    "load", ["%a[%c2] : memref<8xi32>", "%v[%c1] : memref<2xi32, strided<[?]>>"]
)
def test_unknown_code_can_tell_the_strides_of_a_view(edited, load):
    body = f"""
        %a = memref.alloc() : memref<8xi32>
        %v = memref.subview %a[0] [2] [%c2] : memref<8xi32> to memref<2xi32, strided<[?]>>
        "a.fill"(%v) : (memref<2xi32, strided<[?]>>) -> ()
        %x = memref.load {load}
        return %x : i32"""
    judgement = edited("() -> i32", body, "[2] [%c2]", "[2] [%c3]")
    assert (judgement.verdict, judgement.ground) == ("tested", Ground.UNMODELLED)


@pytest.mark.parametrize(("stated", "verdict"), [(16, "tested"), (128, "proved")])
def test_an_access_needs_the_alignment_that_it_promises(edited, stated, verdict):
    body = """
        %a = memref.alloc() {alignment = 256} : memref<i32>
        memref.store %k1, %a[] {alignment = 64} : memref<i32>
        return"""
    assert edited("()", body, "256", str(stated)).verdict == verdict


def test_an_op_with_no_meaning_does_not_lose_its_mask(edited):
    signature = "(%m: vector<4xi1>, %n: vector<4xi1>, %v: vector<4xi32>) -> i32"
    body = """
        %r = vector.mask %m {
          "vector.reduction"(%v) {kind = #vector.kind<add>, llvm.tag} : (vector<4xi32>) -> i32
        } : vector<4xi1> -> i32
        return %r : i32"""
    assert edited(signature, body, "mask %m", "mask %n").verdict == "unsupported"


def test_a_loop_index_with_no_meaning_is_no_constant(edited):
    body = """
        %r = linalg.generic {
          indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]
        } outs(%t : tensor<2x2xindex>) {
          ^step(%o: index): %i = linalg.index 0 {llvm.tag} : index
          linalg.yield %i : index
        } -> tensor<2x2xindex>
        return %r : tensor<2x2xindex>"""
    signature = "(%t: tensor<2x2xindex>) -> tensor<2x2xindex>"
    assert edited(signature, body, "-> (i, j)", "-> (j, i)").verdict == "unsupported"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [("%k0, %m", "%k1, %m", "tested"), ("constant_mask [3]", "create_mask %c3", "proved")],
)
def test_a_mask_may_keep_a_transfer_in_bounds(edited, old, new, verdict):
    body = """
        %m = vector.constant_mask [3] : vector<4xi1>
        %r = vector.transfer_read %t[%c0], %k0, %m {in_bounds = [true]}
          : tensor<3xi32>, vector<4xi32>
        return %r : vector<4xi32>"""
    judgement = edited("(%t: tensor<3xi32>) -> vector<4xi32>", body, old, new)
    assert judgement.verdict == verdict
    assert "undefined" not in (judgement.reason or "")


@pytest.mark.parametrize(("result", "verdict"), [("%k3", "tested"), ("%k1", "proved")])
def test_an_unsigned_loop_may_have_a_step_with_the_top_bit(edited, result, verdict):
    body = """
        %lower = arith.constant 0 : i8
        %upper = arith.constant 100 : i8
        %step = arith.constant 200 : i8
        %r = scf.for unsigned %i = %lower to %upper step %step iter_args(%a = %k0) -> i32 : i8 {
          scf.yield %k1 : i32
        }
        return %r : i32"""
    assert edited("() -> i32", body, "return %r", f"return {result}").verdict == verdict


def test_an_input_that_is_not_read_cannot_race(edited):
    body = """
        linalg.generic {
          indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
          iterator_types = ["parallel", "parallel"]
        } ins(%m : memref<2x2xi32>) outs(%m : memref<2x2xi32>) {
          ^step(%a: i32, %b: i32): linalg.yield %k1 : i32
        }
        return"""
    assert edited("(%m: memref<2x2xi32>)", body, "yield %k1", "yield %k2").verdict == "wrong"


def test_extents_may_not_become_poison(edited):
    body = """
        %e = tensor.empty(%c2) : tensor<?xi32>
        %s = arith.select %c, %e, %e : tensor<?xi32>
        return %e : tensor<?xi32>"""
    assert edited("(%c: i1) -> tensor<?xi32>", body, "return %e", "return %s").verdict == "tested"


def test_nsz_frees_the_side_of_a_branch_cut(edited):
    body = """
        %r = complex.angle %z : complex<f32>
        %zero = arith.constant 0.0 : f32
        %above = arith.cmpf ogt, %r, %zero : f32
        return %above : i1"""
    assert (
        edited("(%z: complex<f32>) -> i1", body, "%z :", "%z fastmath<nsz> :").verdict == "tested"
    )


ROUND_TRIP = "(%x: index, %y: index, %z: index, %a: index, %b: index) -> index"


@pytest.mark.parametrize(("basis", "verdict"), [("%a, %b", "proved"), ("%b, %a", "wrong")])
def test_linearizing_undoes_delinearizing_by_the_same_basis(compare, basis, verdict):
    before = f"""
        %p:3 = affine.delinearize_index %x into (%a, %b) : index, index, index
        %r = affine.linearize_index [%p#0, %p#1, %p#2] by ({basis}) : index
        return %r : index"""
    assert compare(ROUND_TRIP, before, "return %x : index").verdict == verdict


@pytest.mark.parametrize(
    ("flag", "basis", "part", "verdict"),
    [
        ("disjoint", "%a, %b", 1, "proved"),
        ("disjoint", "%a, %b", 0, "wrong"),
        ("disjoint", "%b, %a", 1, "wrong"),
        ("", "%a, %b", 1, "wrong"),
    ],
)
def test_delinearizing_undoes_only_a_disjoint_linearizing(compare, flag, basis, part, verdict):
    before = f"""
        %l = affine.linearize_index {flag} [%x, %y, %z] by (%a, %b) : index
        %p:3 = affine.delinearize_index %l into ({basis}) : index, index, index
        return %p#{part} : index"""
    assert compare(ROUND_TRIP, before, "return %y : index").verdict == verdict


def test_a_false_outer_bound_excuses_only_a_disjoint_linearizing(edited):
    body = "%r = affine.linearize_index [%c3, %y] by (2, 4) : index\nreturn %r : index"
    assert edited("(%y: index) -> index", body, "return %r", "return %y").verdict == "tested"


def test_a_buffer_that_leaves_its_trip_may_not_move_to_the_stack(edited):
    body = """
        %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%p = %m) -> memref<i32> {
          %a = memref.alloc() : memref<i32>
          memref.store %k1, %a[] : memref<i32>
          scf.yield %a : memref<i32>
        }
        %x = memref.load %r[] : memref<i32>
        return %x : i32"""
    assert edited("(%m: memref<i32>) -> i32", body, "alloc()", "alloca()").verdict == "tested"


def store(value, place):
    return f"memref.store {value}, %f[%c{place}] : memref<4xf32>\n"


LOAD = "%x = memref.load %m[] : memref<i32>\n"
STORE = "memref.store %k1, %m[] : memref<i32>\n"
SAVE = "%old = memref.load %f[%c0] : memref<4xf32>\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            LOAD + store("%z", 0) + STORE + store("%z", 1),
            LOAD + store("%z", 1) + STORE + store("%z", 0),
        ),
        (LOAD, SAVE + store("%z", 0) + LOAD + store("%old", 0)),
    ],
    ids=["writes change places", "only the output writes"],
)
def test_memrefs_of_two_types_may_overlap(edited, before, after):
    signature = "(%m: memref<i32>, %f: memref<4xf32>, %z: f32) -> i32"
    assert edited(signature, f"{before}return %x : i32", before, after).verdict == "wrong"


THROUGH_VIEW = """
    %v = memref.view %b[%c0][] : memref<4xi8> to memref<i32>
    memref.store %k0, %v[] : memref<i32>"""
BY_BYTES = "%z = arith.constant 0 : i8\n" + "".join(
    f"memref.store %z, %b[%c{n}] : memref<4xi8>\n" for n in range(4)
)


@pytest.mark.parametrize(
    ("after", "verdict"), [(BY_BYTES, "proved"), (THROUGH_VIEW.replace("%k0", "%k1"), "wrong")]
)
def test_bytes_that_are_used_as_two_types_are_compared(edited, after, verdict):
    body = f"{THROUGH_VIEW}\nreturn"
    assert edited("(%b: memref<4xi8>)", body, THROUGH_VIEW, after).verdict == verdict


@pytest.mark.parametrize(
    ("freed", "verdict"),
    [
        ("%part : memref<2xi32, strided<[1], offset: 1>>", "tested"),
        ("%base : memref<i32>", "proved"),
    ],
)
def test_a_buffer_is_not_surely_freed_through_a_view(edited, freed, verdict):
    body = """
        %a = memref.alloc() : memref<4xi32>
        %part = memref.subview %a[1] [2] [1]
          : memref<4xi32> to memref<2xi32, strided<[1], offset: 1>>
        %base, %o, %n, %s = memref.extract_strided_metadata %a
          : memref<4xi32> -> memref<i32>, index, index, index
        memref.dealloc %a : memref<4xi32>
        return"""
    assert edited("()", body, "dealloc %a : memref<4xi32>", f"dealloc {freed}").verdict == verdict


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [("0, 0", "0, 1", "proved"), ("0, 0", "1, 0", "tested"), ("1, 0", "1, 1", "tested")],
)
def test_an_argument_may_end_where_its_type_does(edited, old, new, verdict):
    old, new = (f"[%c{at.replace(' ', ' %c')}]" for at in (old, new))
    body = f"""
        %v = memref.reinterpret_cast %a to offset: [0], sizes: [2, 2], strides: [2, 1]
          : memref<2xi32> to memref<2x2xi32>
        %x = memref.load %v{old} : memref<2x2xi32>
        return"""
    assert edited("(%a: memref<2xi32>)", body, old, new).verdict == verdict


@pytest.mark.parametrize(("read", "verdict"), [("%i", "proved"), ("%mirror", "tested")])
def test_a_trip_may_read_only_its_own_slice_of_a_shared_tensor(edited, read, verdict):
    body = f"""
        %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xi32> {{
          %mirror = arith.subi %c3, %i : index
          %s = tensor.extract_slice %t[{read}] [1] [1] : tensor<4xi32> to tensor<1xi32>
          scf.forall.in_parallel {{
            tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
          }}
        }}
        return %r : tensor<4xi32>"""
    signature = "(%t: tensor<4xi32>) -> tensor<4xi32>"
    assert edited(signature, body, "slice %t", "slice %o").verdict == verdict


@pytest.mark.parametrize(
    "made",
    [
        "arith.select %c, %known, %poison : tensor<?xi32>",
        """scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %poison) -> tensor<?xi32> {
          scf.yield %known : tensor<?xi32> }""",
        "tensor.cast %fixed : tensor<4xi32> to tensor<?xi32>",
    ],
    ids=["select", "loop", "cast"],
)
def test_an_extent_is_not_poison_for_having_met_a_poison_tensor(edited, made):
    body = f"""
        %known = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
        %poison = ub.poison : tensor<?xi32>
        %fixed = ub.poison : tensor<4xi32>
        %made = {made}
        %n = tensor.dim %made, %c0 : tensor<?xi32>
        return %n : index"""
    judgement = edited("(%t: tensor<4xi32>, %c: i1) -> index", body, "return %n", "return %c3")
    assert judgement.verdict == "tested"


def test_a_linearized_index_may_be_summed_in_any_order(compare):
    signature = "(%i: index, %j: index, %k: index) -> index"
    before = "%r = affine.linearize_index [%i, %j, %k] by (1, 1) : index\n return %r : index"
    after = """
        %s = arith.addi %i, %j overflow<nsw> : index
        %r = arith.addi %s, %k overflow<nsw> : index
        return %r : index"""
    assert compare(signature, before, after).verdict == "tested"


def test_a_long_nest_of_trips_that_run_nothing_is_cut_short(edited):
    body = """
        %far = arith.constant 1099511627776 : index
        %u = emitc.add %k1, %k2 : (i32, i32) -> i32
        scf.parallel (%i, %j) = (%c0, %c0) to (%far, %c0) step (%c1, %c1) {
          memref.store %u, %m[%j] : memref<4xi32>
        }
        return"""
    assert edited("(%m: memref<4xi32>)", body, "store %u", "store %k0").verdict == "proved"


def test_poison_is_a_constant_in_a_function_of_index_ops(compare):
    body = "%p = ub.poison : index\n %r = index.{}\n return %p, %r : index, index"
    judgement = compare("() -> (index, index)", body.format("sizeof"), body.format("constant 64"))
    assert "index is 32 bits wide" in judgement.counterexample.notes
