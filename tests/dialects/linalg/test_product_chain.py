"""The embedded engine joins two constant factors only where that is right."""

import pytest
from support import parse

from foldcheck.engines import make_engine
from foldcheck.oracles.refinement import judge
from foldcheck.protocol.engine import Failure

pytestmark = pytest.mark.usefixtures("opt22")

SAME, TURNED = "affine_map<(i, j) -> (i, j)>", "affine_map<(i, j) -> (j, i)>"


def product(result, first, second, type, maps=(SAME, SAME)):
    return (
        f"{result} = linalg.elementwise kind=#linalg.elementwise_kind<mul> "
        f"indexing_maps = [{maps[0]}, {maps[1]}, {SAME}] "
        f"ins({first[0]}, {second[0]} : {first[1]}, {second[1]}) outs(%out : {type}) -> {type}"
    )


def chain(element, a, b, *, shape="2x2", x_shape=None, x_map=SAME, outer_map=SAME, left=False):
    """`(x * a) * b`, where `b` is a fill. With `left`, each constant comes first."""
    type, x_type = (f"tensor<{extents}x{element}>" for extents in (shape, x_shape or shape))
    fixed, order = type.replace("?", "2"), -1 if left else 1
    inner = [("%x", x_type), ("%a", fixed)][::order]
    outer = [("%p", type), ("%b", type)][::order]
    return parse(f"""
        func.func @f(%x: {x_type}, %out: {type}) -> {type} {{
          %a = arith.constant dense<{a}> : {fixed}
          %s = arith.constant {b} : {element}
          %b = linalg.fill ins(%s : {element}) outs(%out : {type}) -> {type}
          {product("%p", *inner, type, (x_map, SAME)[::order])}
          {product("%q", *outer, type, (outer_map, SAME)[::order])}
          return %q : {type}
        }}""")


def outcome(engine, program):
    (after,) = make_engine(engine).fold([program])
    return after.verdict if isinstance(after, Failure) else judge(program, after).verdict


@pytest.mark.parametrize("left", [False, True])
@pytest.mark.parametrize("factors", [("i32", 5, 3), ("i8", 16, 17), ("f8E5M2", 2.0, 3.0)])
def test_a_sound_chain_is_joined(factors, left):
    assert outcome("embedded", chain(*factors, outer_map=TURNED, left=left)) == "proved"


UNSOUND = {
    "float": (("f32", 3.0, 5.0), {}, "wrong"),
    "float-range": (("f32", 2.0, 0.5), {}, "wrong"),
    "inner-map": (("i32", 2, 3), {"x_map": TURNED}, "wrong"),
    "inner-shape": (("i32", 2, 3), {"shape": "2x3", "x_shape": "3x2", "x_map": TURNED}, "invalid"),
    "outer-swap": (("i32", 2, 3), {"outer_map": TURNED, "left": True}, "wrong"),
    "dynamic-fill": (("i32", 2, 3), {"shape": "?x2"}, "crash"),
}


@pytest.mark.parametrize("fault", UNSOUND)
def test_each_unsound_form_is_a_planted_fault(fault):
    factors, form, expected = UNSOUND[fault]
    program = chain(*factors, **form)
    assert outcome(f"embedded:linalg-mul-chain-{fault}", program) == expected
    assert not outcome("embedded", program).is_finding
