import pytest

SIGNATURE = "(%x: i32, %n: index, %m: memref<4xi32>) -> i32"
START = """
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
"""
BILLIONS = 5_000_000_000
DROPPED = "return %x : i32"
SQUARE = "%b = arith.muli %a, %a : i32"
SAME = "%b = arith.addi %s, %zero : i32\n"
USE = "func.call @use(%a) : (i32) -> ()\n" + SQUARE


def loop(upper, body, setup=""):
    bound = f"%ub = arith.constant {upper} : index" if isinstance(upper, int) else f"%ub = {upper}"
    return f"""{START}{setup}\n{bound}
        %r = scf.for %i = %c0 to %ub step %c1 iter_args(%a = %x) -> i32 {{
          %k = arith.index_cast %i : index to i32
          {body}
          scf.yield %b : i32
        }}
        return %r : i32"""


def plus(number, factor=1):
    return f"""%f = arith.constant {factor % 2**32} : i32\n%p = arith.muli %x, %f : i32
        %k = arith.constant {number % 2**32} : i32\n%r = arith.addi %p, %k : i32\nreturn %r : i32"""


@pytest.mark.parametrize(
    ("body", "added", "factor"),
    [
        ("%b = arith.addi %a, %one : i32", BILLIONS, 1),
        ("%b = arith.addi %a, %k : i32", BILLIONS * (BILLIONS - 1) // 2, 1),
        ("%b = arith.muli %a, %three : i32", 0, pow(3, BILLIONS, 2**32)),
    ],
)
def test_a_loop_of_billions_of_trips_has_its_exact_result(compare, body, added, factor):
    before = loop(BILLIONS, body)
    assert compare(SIGNATURE, before, plus(added, factor)).verdict == "proved"
    assert compare(SIGNATURE, before, plus(added + 1, factor)).verdict == "wrong"


@pytest.mark.parametrize(
    "body",
    [
        USE,
        "memref.store %k, %m[%c0] : memref<4xi32>\n" + SQUARE,
        "%b = arith.muli %k, %k : i32",
        '%ok = arith.cmpi ne, %a, %one : i32\ncf.assert %ok, "no"\n' + SQUARE,
    ],
)
def test_dropping_a_loop_of_billions_of_trips_is_wrong(compare, body):
    assert compare(SIGNATURE, loop(BILLIONS, body), DROPPED).verdict == "wrong"


def test_a_long_loop_that_is_undefined_late_may_be_dropped(compare):
    body = "%far = arith.constant 70000 : i32\n%d = arith.subi %k, %far : i32\n"
    body += "%q = arith.divui %one, %d : i32\n" + USE
    assert compare(SIGNATURE, loop(BILLIONS, body), DROPPED).verdict != "wrong"


def test_a_dropped_loop_that_cannot_be_followed_gets_no_verdict(compare):
    assert compare(SIGNATURE, loop(BILLIONS, SQUARE), DROPPED).verdict == "unsupported"


@pytest.mark.parametrize("upper", [BILLIONS, "arith.addi %n, %c1 : index"])
def test_induction_proves_a_fold_in_the_body(compare, upper):
    before = loop(upper, "%same = arith.addi %a, %zero : i32\n" + USE.replace("%a", "%same"))
    assert compare(SIGNATURE, before, loop(upper, USE)).verdict == "proved"


@pytest.mark.parametrize(
    "late",
    [
        "%b = arith.select %late, %zero, %s : i32",
        SAME + "scf.if %late { func.call @use(%a) : (i32) -> () }",
        SAME + "scf.if %late { memref.store %a, %m[%c0] : memref<4xi32> }",
        SAME + "scf.if %late { %u = arith.divui %a, %zero : i32 }",
    ],
)
def test_a_difference_in_one_late_trip_is_never_proved(compare, late):
    body = f"""%far = arith.constant 70000 : i32\n%late = arith.cmpi eq, %k, %far : i32
        %s = arith.muli %a, %a : i32\n{late}"""
    upper = "arith.addi %n, %c1 : index"
    assert compare(SIGNATURE, loop(upper, SQUARE), loop(upper, body)).verdict != "proved"


def test_induction_sees_a_buffer_that_only_the_function_has(compare):
    def counting(step):
        setup = "%own = memref.alloca() : memref<i32>\nmemref.store %x, %own[] : memref<i32>"
        body = f"""%b = memref.load %own[] : memref<i32>\n%v = arith.addi %b, {step} : i32
            memref.store %v, %own[] : memref<i32>"""
        return loop(BILLIONS, body, setup)

    assert compare(SIGNATURE, counting("%one"), counting("%three")).verdict == "unsupported"


def test_one_trip_more_in_a_thousand_is_wrong(compare):
    assert compare(SIGNATURE, loop(1024, USE), loop(1025, USE)).verdict == "wrong"


def test_a_bounded_loop_is_proved_and_any_other_tested(compare):
    def counted(limit):
        return (
            f"""{START}%mask = arith.constant {limit} : i32\n%ub = arith.andi %x, %mask : i32\n"""
        )

    count_up = """%r = scf.while (%a = %zero) : (i32) -> i32 {
          %more = arith.cmpi ult, %a, %ub : i32
          scf.condition(%more) %a : i32
        } do {
        ^bb0(%a: i32):
          %b = arith.addi %a, %one : i32
          scf.yield %b : i32
        }
        return %r : i32"""
    for limit, verdict in ((7, "proved"), (255, "tested")):
        start = counted(limit)
        assert compare(SIGNATURE, start + count_up, start + "return %ub : i32").verdict == verdict


def test_a_silent_endless_loop_may_go_but_not_come(compare):
    endless = "cf.cond_br %c, ^a, ^b\n^a:\ncf.br ^a\n^b:\nreturn"
    assert compare("(%c: i1)", endless, "return").verdict == "proved"
    assert compare("(%c: i1)", "return", endless).verdict == "wrong"


def test_an_overflowing_last_increment_is_contested(compare):
    def up_to(upper):
        return f"""%lb = arith.constant 0 : i8\n%ub = arith.constant {upper} : i8
            %step = arith.constant 100 : i8
            scf.for %i = %lb to %ub step %step : i8 {{ "a.use"(%i) : (i8) -> () }}\nreturn"""

    unrolled = "".join(
        f'%{n} = arith.constant {n} : i8\n"a.use"(%{n}) : (i8) -> ()\n' for n in (0, 100)
    )
    judgement = compare("()", unrolled + "return", up_to(127))
    assert (judgement.verdict, "C21" in judgement.reason) == ("tested", True)
    assert compare("()", unrolled + "return", up_to(100)).verdict == "wrong"


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ('"a.use"(%i, %j) : (index, index) -> ()', "tested"),
        ("%v = memref.load %a[%i, %j] : memref<2x2xi8>\n"
         "memref.store %v, %b[%i, %j] : memref<2x2xi8>",
         "proved"),
        ("%v = arith.index_cast %i : index to i8\nmemref.store %v, %b[%i, %j] : memref<2x2xi8>",
         "proved"),
    ],
)  # fmt: skip
def test_the_order_of_a_parallel_loop_is_free(compare, body, verdict):
    signature = "(%a: memref<2x2xi8>, %b: memref<2x2xi8>)"
    before, after = (
        f"scf.forall ({n}) in (2, 2) {{ {body} }}\nreturn" for n in ("%i, %j", "%j, %i")
    )
    assert compare(signature, before, after).verdict == verdict
    assert compare(signature, before, before.replace("in (2, 2)", "in (2, 1)")).verdict == "wrong"


BUFFER = "memref<4000xi32>"


def test_what_later_trips_read_from_memory_is_not_taken_from_the_first(compare):
    body = f"""{START}%a = affine.load %m[0] : memref<4xi32>
        %r = affine.for %i = 0 to 5000 iter_args(%b = %a) -> i32 {{
          %v = affine.load %m[0] : memref<4xi32>
          %w = arith.addi %v, %one : i32
          affine.store %w, %m[0] : memref<4xi32>
          affine.yield %v : i32
        }}
        return %r : i32"""
    assert compare(SIGNATURE, body, body.replace("return %r", "return %a")).verdict != "proved"


def test_loops_that_write_a_buffer_through_other_shapes_are_still_compared(compare):
    def body(store):
        return f"""{START}%b = memref.alloc() : {BUFFER}
            %e = memref.expand_shape %b [[0, 1]] output_shape [2, 2000]
              : {BUFFER} into memref<2x2000xi32>
            affine.for %i = 0 to 2000 {{ affine.store {store} }}
            %v = affine.load %b[5] : {BUFFER}
            return %v : i32"""

    sides = body(f"%one, %b[%i] : {BUFFER}"), body("%zero, %e[0, %i] : memref<2x2000xi32>")
    assert compare(SIGNATURE, *sides).verdict == "wrong"


def test_one_buffer_does_not_stand_for_a_new_one_on_each_trip(compare):
    made = "%b = memref.alloc() : memref<4xi32>\n"
    trips = "affine.for %i = 0 to 3000 {{ {} func.call @touch(%b) : (memref<4xi32>) -> () }}\n"
    before, after = trips.format(made) + DROPPED, made + trips.format("") + DROPPED
    assert compare(SIGNATURE, before, after).verdict != "proved"


def test_a_loop_that_hands_out_many_buffers_is_proved(compare):
    body = f"""{START}affine.for %i = 0 to 64 {{
          %b = memref.alloca() : memref<4xi32>
          func.call @touch(%b) : (memref<4xi32>) -> ()
        }}
        %s = arith.addi %x, %zero : i32
        return %s : i32"""
    assert compare(SIGNATURE, body, body.replace("return %s", "return %x")).verdict == "proved"


def test_a_lane_that_skipped_trips_may_have_written_twice_is_no_finding(compare):
    before = """%r = scf.forall (%i) in (5000000000) shared_outs(%o = %u) -> tensor<1xi2> {
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %t into %o[0] [1] [1] : tensor<1xi2> into tensor<1xi2>
          }
        }
        return %r : tensor<1xi2>"""
    signature = "(%t: tensor<1xi2>, %u: tensor<1xi2>) -> tensor<1xi2>"
    assert compare(signature, before, "return %u : tensor<1xi2>").verdict != "wrong"


@pytest.mark.parametrize(("returned", "verdict"), [("%w", "proved"), ("%v", "wrong")])
def test_a_long_loop_that_yields_an_outer_float_gives_it(compare, returned, verdict):
    before = """%r = affine.for %i = 0 to 100000 iter_args(%a = %v) -> f32 { affine.yield %w : f32 }
        return %r : f32"""
    judgement = compare("(%v: f32, %w: f32) -> f32", before, f"return {returned} : f32")
    assert judgement.verdict == verdict


def test_a_long_loop_of_stores_that_nothing_reads_may_go(compare):
    stores = f"""%b = memref.alloc() : {BUFFER}
        affine.for %i = 0 to 4000 {{ memref.store %x, %b[%i] : {BUFFER} }}\n"""
    assert compare(SIGNATURE, stores + DROPPED, DROPPED).verdict == "proved"
    beyond = stores.replace("to 4000", "to 4001")
    assert compare(SIGNATURE, stores + DROPPED, beyond + DROPPED).verdict != "proved"
