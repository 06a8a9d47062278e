"""Real runs against plain Python, where running iterations together or in place could go wrong."""

import numpy as np
import pytest
from support import parse

from foldcheck.errors import Unsupported
from foldcheck.oracles import run
from foldcheck.oracles.refute.interpreter import batches, ownership

pytestmark = pytest.mark.usefixtures("opt22")

N = 200
M, T = f"memref<{N}xi32>", f"tensor<{N}xi32>"
GRID = "memref<40x40xi32>"
CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 8, N))


def numbers(*shape, below=1000):
    return np.random.default_rng(0).integers(0, below, shape, dtype=np.int32)


def function(arguments, body, results=()):
    values, types = ", ".join(dict(results)), ", ".join(dict(results).values())
    end = f"return {values} : {types}" if results else "return"
    return parse(f"func.func @f({arguments}) -> ({types}) {{\n{CONSTANTS}\n{body}\n{end} }}")


def moved(read, written):
    """Each iteration reads a cell that another writes."""
    program = function(
        f"%m: {M}",
        f"""affine.for %i = 20 to 90 {{
          %a = affine.load %m[{read.replace("i", "%i")}] : {M}
          %b = affine.load %m[{written.replace("i", "%i")}] : {M}
          %s = arith.subi %a, %b : i32
          affine.store %s, %m[{written.replace("i", "%i")}] : {M} }}""",
    )
    expected = numbers(N)
    for i in range(20, 90):
        source, target = (eval(x.replace("mod", "%"), {"i": i}) for x in (read, written))
        expected[target] = expected[source] - expected[target]
    (found,) = run(program, numbers(N), arrays=True).memrefs
    return found.view(np.int32).tolist() == expected.tolist()


DEPENDENCES = [("i - 1", "i"), ("i - 17", "i"), ("110 - i", "i"), ("i", "i mod 7"), ("i", "i * 2")]


@pytest.mark.parametrize(("read", "written"), [*DEPENDENCES, ("i + 1", "i"), ("i + 100", "i")])
def test_iterations_that_meet_keep_their_order(read, written):
    assert moved(read, written)


@pytest.mark.parametrize(("read", "written"), DEPENDENCES)
def test_those_loops_show_it_if_the_order_is_not_checked(read, written, monkeypatch):
    monkeypatch.setattr(batches.Order, "read", lambda *_: None)
    monkeypatch.setattr(batches.Order, "write", lambda *_: None)
    assert not moved(read, written)


def test_a_stencil_in_place_sees_its_own_writes():
    program = function(
        f"%m: {GRID}",
        f"""affine.for %i = 1 to 39 {{ affine.for %j = 1 to 39 {{
          %a = affine.load %m[%i - 1, %j + 1] : {GRID}
          %b = affine.load %m[%i + 1, %j - 1] : {GRID}
          %s = arith.xori %a, %b : i32
          affine.store %s, %m[%i, %j] : {GRID} }} }}""",
    )
    expected = numbers(40, 40)
    for i, j in np.ndindex(38, 38):
        expected[i + 1, j + 1] = expected[i, j + 2] ^ expected[i + 2, j]
    assert (run(program, numbers(40, 40), arrays=True).memrefs[0] == expected).all()


def counting(loop):
    return function(
        f"%keys: {M}, %counts: {M}",
        f"""{loop} {{
          %key = memref.load %keys[%i] : {M}
          %at = arith.index_cast %key : i32 to index
          %old = memref.load %counts[%at] : {M}
          %one = arith.constant 1 : i32
          %new = arith.addi %old, %one : i32
          memref.store %new, %counts[%at] : {M} }}""",
    )


IN_ORDER = f"scf.for %i = %c0 to %c{N} step %c1"
IN_PARALLEL = f"scf.parallel (%i) = (%c0) to (%c{N}) step (%c1)"
ZEROS = np.zeros(N, np.int32)


def test_a_histogram_loses_no_count():
    keys = numbers(N, below=30)
    counts = run(counting(IN_ORDER), keys, ZEROS, arrays=True).memrefs[1]
    assert (counts == np.bincount(keys, minlength=N)).all()


def test_one_race_among_many_iterations_is_undefined():
    keys = np.arange(N)
    assert not run(counting(IN_PARALLEL), keys, ZEROS).undefined
    keys[150] = 3
    assert run(counting(IN_PARALLEL), keys, ZEROS).undefined


@pytest.mark.parametrize("key", [N, -1, np.ma.masked])
def test_one_bad_index_among_many_iterations_is_undefined(key):
    keys = np.ma.arange(N)
    keys[150] = key
    assert run(counting(IN_ORDER), keys, ZEROS).undefined


def test_poison_stays_in_the_lanes_that_it_reaches():
    a, b = np.ma.array(numbers(40, 40, below=9)), numbers(40, 40, below=9)
    a[7, 30] = np.ma.masked
    program = function(
        f"%a: {GRID}, %b: {GRID}, %c: {GRID}",
        f"linalg.matmul ins(%a, %b : {GRID}, {GRID}) outs(%c : {GRID})",
    )
    found = run(program, a, b, np.zeros_like(b), arrays=True).memrefs[2]
    assert found.mask[7].all() and found.count() == 39 * 40
    assert (found == a.filled(0) @ b).all()


def keeps_what_it_inserted_into():
    program = function(
        f"%given: {T}",
        f"""%t = arith.addi %given, %given : {T}
        %r = {IN_ORDER} iter_args(%so_far = %t) -> {T} {{
          %zero = arith.constant 0 : i32
          %new = tensor.insert %zero into %so_far[%i] : {T}
          scf.yield %new : {T} }}""",
        {"%t": T, "%r": T},
    )
    old, new = run(program, numbers(N), arrays=True).results
    return (old == 2 * numbers(N)).all() and not new.any()


def test_a_tensor_that_is_used_again_is_not_overwritten():
    assert keeps_what_it_inserted_into()


def test_that_program_shows_it_if_each_use_is_taken_for_the_last(monkeypatch):
    class EachUse(ownership.LastUses):
        def __init__(self, program):
            self.dying, self.consumed = {}, {op: op.operands for op in program.function.walk()}

    monkeypatch.setattr("foldcheck.oracles.refute.interpreter.machine.LastUses", EachUse)
    assert not keeps_what_it_inserted_into()


def test_tensors_that_a_loop_swaps_are_kept_apart():
    program = function(
        f"%a: {T}, %b: {T}",
        f"""%r:2 = scf.for %i = %c0 to %c8 step %c1 iter_args(%x = %a, %y = %b) -> ({T}, {T}) {{
          %sum = arith.addi %x, %y : {T}
          scf.yield %sum, %x : {T}, {T} }}""",
        {"%r#0": T, "%r#1": T},
    )
    a, b = numbers(2, N)
    x, y = run(program, a, b, arrays=True).results
    assert (x == 34 * a + 21 * b).all() and (y == 21 * a + 13 * b).all()


def test_a_tensor_that_is_computed_on_demand_reads_what_its_source_held_then():
    big = "tensor<300x300xi32>"
    program = function(
        f"%given: {big}",
        f"""%t = arith.addi %given, %given : {big}
        %square = arith.muli %t, %t : {big}
        %zero = arith.constant 0 : i32
        %changed = tensor.insert %zero into %t[%c8, %c8] : {big}""",
        {"%square": big, "%changed": big},
    )
    given = numbers(300, 300) + 1
    square, changed = run(program, given, arrays=True).results
    assert (square == 4 * given * given).all() and changed[8, 8] == 0


def test_a_run_that_would_take_too_long_is_refused():
    program = function(
        f"%m: {M}, %n: index",
        f"""scf.for %i = %c0 to %n step %c1 {{
          %old = memref.load %m[%c0] : {M}
          %new = arith.muli %old, %old : i32
          memref.store %new, %m[%c0] : {M} }}""",
    )
    with pytest.raises(Unsupported, match="work"):
        run(program, ZEROS, 1 << 40, seconds=0.1)


def test_a_loan_in_one_iteration_outlasts_its_loop():
    program = function(
        "%x: i32",
        f"""%m = memref.alloc() : {M}
        scf.for %i = %c0 to %c{N} step %c1 {{
          %is_due = arith.cmpi eq, %i, %c8 : index
          scf.if %is_due {{
            %t = bufferization.to_tensor %m : {M} to {T}
            %e = tensor.extract %t[%c0] : {T} }} }}
        memref.store %x, %m[%c0] : {M}""",
        [("%x", "i32")],
    )
    assert run(program, 7).results == (7,)
