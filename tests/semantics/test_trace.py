from functools import partial

import pytest

USE_X, USE_Y = '"test.use"(%x) : (i32) -> ()\n', '"test.use"(%y) : (i32) -> ()\n'
ARGUMENTS = "(%x: i32, %y: i32, %c: i1)"
PLUS_ZERO = "%z = arith.constant 0 : i32\n%s = arith.addi %x, %z : i32\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (USE_X, USE_Y),
        (USE_X, ""),
        ("", USE_X),
        (USE_X + USE_Y, USE_Y + USE_X),
        (USE_X, USE_X + USE_X),
        (USE_X, '"test.other"(%x) : (i32) -> ()\n'),
        (USE_X, '"test.use"(%x) {flag} : (i32) -> ()\n'),
        (f"scf.if %c {{ {USE_X} }}\n", USE_X),
        ("func.call @use(%x) : (i32) -> ()\n", ""),
        ('cf.assert %c, "no"\n', ""),
        (f'cf.assert %c, "no"\n{USE_X}', f'{USE_X}cf.assert %c, "no"\n'),
        (USE_X, "%p = ub.poison : i32\n" + USE_X.replace("%x", "%p")),
        ('"a.region"() ({"a.end"(%x) : (i32) -> ()}) : () -> ()\n',
         '"a.region"() ({"a.end"(%y) : (i32) -> ()}) : () -> ()\n'),
    ],
)  # fmt: skip
def test_a_change_of_events_is_wrong(compare, before, after):
    assert compare(ARGUMENTS, f"{before}return", f"{after}return").verdict == "wrong"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("%p = ub.poison : i32\n" + USE_X.replace("%x", "%p"), USE_X),
        (
            f"scf.if %c {{ {USE_X} }} else {{ {USE_Y} }}\n",
            "%s = arith.select %c, %x, %y : i32\n" + USE_X.replace("%x", "%s"),
        ),
        (f'cf.assert %c, "no"\nscf.if %c {{ {USE_X} }}\n', f'cf.assert %c, "no"\n{USE_X}'),
    ],
)
def test_the_same_events_on_other_paths_are_proved(compare, before, after):
    assert compare(ARGUMENTS, f"{before}return", f"{after}return").verdict == "proved"


def test_two_calls_may_give_two_values(compare):
    calls = "%a = func.call @get() : () -> i32\n%b = func.call @get() : () -> i32\n"
    judgement = compare("() -> i32", f"{calls}return %a : i32", f"{calls}return %b : i32")
    assert judgement.verdict == "wrong"


@pytest.mark.parametrize(("given", "verdict"), [("%m", "wrong"), ("%other", "proved")])
def test_a_call_may_write_only_what_it_can_reach(compare, given, verdict):
    start = f"""
        %i = arith.constant 0 : index
        %m = memref.alloca() : memref<4xi32>
        memref.store %x, %m[%i] : memref<4xi32>
        func.call @touch({given}) : (memref<4xi32>) -> ()
    """
    before = f"{start}%r = memref.load %m[%i] : memref<4xi32>\nreturn %r : i32"
    signature = "(%x: i32, %other: memref<4xi32>) -> i32"
    assert compare(signature, before, f"{start}return %x : i32").verdict == verdict


def test_an_op_that_the_engine_has_registered_gives_no_finding(compare):
    judgement = compare(ARGUMENTS, f"{USE_X}return", "return", is_registered=lambda name: True)
    assert (judgement.verdict, judgement.blocker) == ("unsupported", "test.use")


def test_a_registered_op_blocks_a_proof_only_where_it_is_touched(compare):
    signature, store = (
        "(%x: i32, %p: !llvm.ptr)",
        "llvm.store {}, %p atomic release {{alignment = 4}} : i32, !llvm.ptr\nreturn",
    )
    before = PLUS_ZERO + store.format("%s")
    assert compare(signature, before, store.format("%x")).verdict == "proved"
    for after in ("return", PLUS_ZERO + store.format("%z")):
        judgement = compare(signature, before, after)
        assert (judgement.verdict, judgement.blocker) == (
            "unsupported",
            "a value of the attribute ordering",
        )


def test_a_pure_op_with_no_meaning_may_be_merged_but_not_hoisted(compare):
    signature, odd = ARGUMENTS + " -> i32", "emitc.div %x, %y : (i32, i32) -> i32\n"
    compare = partial(compare, is_pure=lambda op: op.name == "emitc.div")
    once = f"%a = {odd}return %a : i32"
    assert compare(signature, f"%b = {odd}{once}", once).verdict == "proved"
    assert compare(signature, f"%b = {odd}{once}", once, is_pure=None).verdict == "unsupported"
    guarded = f"""%r = scf.if %c -> i32 {{ %a = {odd} scf.yield %a : i32 }}
        else {{ scf.yield %x : i32 }}\nreturn %r : i32"""
    hoisted = f"%a = {odd}%r = arith.select %c, %a, %x : i32\nreturn %r : i32"
    assert compare(signature, guarded, hoisted).verdict == "unsupported"


def test_branching_on_poison_is_no_refinement_of_selecting(compare):
    select = "%p = ub.poison : i1\n%s = arith.select %p, %x, %y : i32\n" + USE_X + "return"
    branch = "%p = ub.poison : i1\ncf.cond_br %p, ^a, ^a\n^a:\n" + USE_X + "return"
    assert compare(ARGUMENTS, select, branch).verdict == "wrong"
    assert compare(ARGUMENTS, branch, select).verdict == "proved"


def test_the_rest_of_a_buffer_may_outlast_a_call_on_a_view(compare):
    def body(stored):
        return f"""%b = memref.alloc() : memref<8xi32>
            affine.store {stored}, %b[7] : memref<8xi32>
            %s = memref.subview %b[0][4][1] : memref<8xi32> to memref<4xi32>
            func.call @touch(%s) : (memref<4xi32>) -> ()
            %v = affine.load %b[7] : memref<8xi32>
            return %v : i32"""

    assert compare(f"{ARGUMENTS} -> i32", body("%x"), body("%y")).verdict == "wrong"


def test_a_store_made_only_where_a_call_follows_is_wrong(compare):
    store, call = "affine.store %x, %m[0] : memref<4xi32>\n", USE_X
    before, after = f"{store}scf.if %c {{ {call} }}\n", f"scf.if %c {{ {store}{call} }}\n"
    signature = "(%x: i32, %c: i1, %m: memref<4xi32>)"
    assert compare(signature, f"{before}return", f"{after}return").verdict == "wrong"


def test_a_load_past_a_store_of_another_type_may_see_it(compare):
    body = """affine.store %x, %m[0] : memref<4xi32>
        affine.store %f, %n[0] : memref<4xf32>
        %v = affine.load %m[0] : memref<4xi32>
        return %v : i32"""
    signature = "(%x: i32, %f: f32, %m: memref<4xi32>, %n: memref<4xf32>) -> i32"
    assert compare(signature, body, body.replace("return %v", "return %x")).verdict == "wrong"
