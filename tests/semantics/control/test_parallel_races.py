"""An output may leave unordered only what its input does, or what cannot meet."""

import pytest

SIGNATURE = "(%m: memref<8xi32>, %n: memref<8xi32>, %b: memref<999xi32>)"
START = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 3, 4, 900))
SEQUENTIAL = "scf.for %{} = %c0 to %c{} step %c1"
PARALLEL = "scf.parallel (%{}) = (%c0) to (%c{}) step (%c1)"


def loop(kind, body, counter="i", trips=3):
    return f"{kind.format(counter, trips)} {{\n{body}\n}}\n"


def copy(source, target, *, by=0):
    return f"""
        %v{target} = memref.load %{source}[%i] : memref<8xi32>
        %k{target} = arith.addi %i, %c{by} : index
        memref.store %v{target}, %{target}[%k{target}] : memref<8xi32>"""


def two_loops(first, second):
    return loop(first, copy("m", "m")) + loop(second, copy("n", "n", by=1))


def nest(outer, inner, trips):
    body = '"a.use"(%i, %j) : (index, index) -> ()'
    return loop(outer, loop(inner, body, "j", trips), "i", trips)


SCRATCH = "%s = memref.alloca() : memref<index>\n"
THROUGH_SCRATCH = """
    memref.store %i, %s[] : memref<index>
    %k = memref.load %s[] : memref<index>
    %v = arith.index_cast %k : index to i32
    memref.store %v, %m[%i] : memref<8xi32>"""
OVERLAPPING_ROWS = """
    %k = arith.addi %i, %j : index
    %v = arith.index_cast %j : index to i32
    memref.store %v, %b[%k] : memref<999xi32>"""
CALL = "%v = arith.index_cast %i : index to i32\nfunc.call @use(%v) : (i32) -> ()\n"
GENERATE = f"tensor.generate {{ ^lane(%i: index): {CALL} tensor.yield %v : i32 }} : tensor<3xi32>\n"


def calling_generic(kind):
    return f"""
        %e = tensor.empty() : tensor<3xi32>
        linalg.generic {{indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["{kind}"]}}
          outs(%e : tensor<3xi32>) {{
          ^step(%o: i32): %i = linalg.index 0 : index\n{CALL} linalg.yield %v : i32
        }} -> tensor<3xi32>\n"""


FREED = {
    "two loops swap": (two_loops(PARALLEL, SEQUENTIAL), two_loops(SEQUENTIAL, PARALLEL)),
    "a nest swaps": (nest(PARALLEL, SEQUENTIAL, 2), nest(SEQUENTIAL, PARALLEL, 2)),
    "a long nest swaps": (nest(PARALLEL, SEQUENTIAL, 900), nest(SEQUENTIAL, PARALLEL, 900)),
    "scratch is shared": (
        loop(PARALLEL, SCRATCH + THROUGH_SCRATCH),
        SCRATCH + loop(PARALLEL, THROUGH_SCRATCH),
    ),
    "rows overlap": tuple(
        loop(kind, loop(SEQUENTIAL, OVERLAPPING_ROWS, "j", 900)) for kind in (SEQUENTIAL, PARALLEL)
    ),
    "arguments may overlap": (loop(SEQUENTIAL, copy("m", "n")), loop(PARALLEL, copy("m", "n"))),
    "generate": (loop(SEQUENTIAL, CALL), GENERATE),
    "linalg": (loop(SEQUENTIAL, CALL), calling_generic("parallel")),
}
NOT_SHOWN = {
    "a nest swaps": "tested",
    "a long nest swaps": "unsupported",
}
KEPT = {
    "each trip has its own place": (
        loop(SEQUENTIAL, copy("m", "m")),
        loop(PARALLEL, copy("m", "m")),
    ),
    "the body is simplified": (
        loop(PARALLEL, copy("m", "n")),
        loop(PARALLEL, copy("m", "n").replace("[%kn]", "[%i]")),
    ),
    "a nest is merged": (
        nest(PARALLEL, PARALLEL, 2),
        """scf.parallel (%i, %j) = (%c0, %c0) to (%c2, %c2) step (%c1, %c1) {
          "a.use"(%i, %j) : (index, index) -> ()
        }\n""",
    ),
}


@pytest.mark.parametrize("name", FREED)
def test_a_new_race_or_a_new_order_of_events_is_not_proved(compare, name):
    judgement = compare(SIGNATURE, *(f"{START}{side}return" for side in FREED[name]))
    assert judgement.verdict == NOT_SHOWN.get(name, "wrong")


@pytest.mark.parametrize("name", KEPT)
def test_a_rewrite_with_no_new_race_is_proved(compare, name):
    assert compare(SIGNATURE, *(f"{START}{side}return" for side in KEPT[name])).verdict == "proved"


def test_events_in_a_parallel_loop_are_proved_only_against_a_loop(compare):
    sides = calling_generic("parallel"), loop(PARALLEL, CALL)
    judgement = compare(SIGNATURE, *(f"{START}{side}return" for side in sides))
    assert (judgement.verdict, judgement.ground.name) == ("tested", "LOOP")


def test_any_trip_may_be_the_first_to_fail_an_assertion(compare):
    check = '%ok = arith.cmpi eq, %i, %c0 : index\ncf.assert %ok, "first row"\n'
    use = '"a.use"(%i, %j) : (index, index) -> ()\n'
    by_rows, by_columns, unchecked = (
        f"{START}scf.forall ({counters}) in (2, 2) {{ {body} }}\nreturn"
        for counters, body in (("%i, %j", use + check), ("%j, %i", use + check), ("%i, %j", use))
    )
    assert compare(SIGNATURE, by_rows, by_columns).verdict == "tested"
    assert compare(SIGNATURE, by_rows, unchecked).verdict == "wrong"
