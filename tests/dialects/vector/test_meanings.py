"""The corners of the vector ops' meanings, which no runner shows."""

import pytest
from support import one_op, parse

from foldcheck.errors import Unsupported
from foldcheck.ir import IntArrayAttr
from foldcheck.oracles import judge, run
from foldcheck.semantics import registry

pytestmark = pytest.mark.usefixtures("opt22")

ARGUMENTS = """%v: vector<2xi8>, %w: vector<2xi8>, %x: i8, %i: index, %k: vector<2xi1>,
    %t: tensor<2xi8>, %m: memref<2xi8>, %s: vector<[2]xi8>, %f: vector<1xf32>, %g: vector<3xf32>"""
READ = "vector.transfer_read %t[{}], %x{} : tensor<2xi8>, vector<2xi8>"
SUM = "vector.reduction <add>, {} : vector<{}xf32> into f32"


def function(body, type, arguments=ARGUMENTS):
    return parse(f"""func.func @f({arguments}) -> ({type}) {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %minus = arith.constant -1 : index
        {body}
        return %r : {type}
    }}""")


@pytest.mark.parametrize(
    ("body", "type", "expected"),
    [
        ("%r = vector.extract %v[-1] : i8 from vector<3xi8>", "i8", None),
        ("%r = vector.insert %x, %v[%minus] : i8 into vector<3xi8>", "vector<3xi8>", [None] * 3),
        (
            "%r = vector.shuffle %v, %v [4, -1] : vector<3xi8>, vector<3xi8>",
            "vector<2xi8>",
            [2, None],
        ),
        ("%r = vector.bitcast %v : vector<3xi8> to vector<2xi12>", "vector<2xi12>", [0x201, 0x040]),
        (
            """%p = vector.shuffle %v, %v [0, 1, 2, -1] : vector<3xi8>, vector<3xi8>
            %r = vector.bitcast %p : vector<4xi8> to vector<2xi16>""",
            "vector<2xi16>",
            [0x0201, None],
        ),
        ("%r = vector.create_mask %minus : vector<i1>", "vector<i1>", 0),
        (
            """%k = vector.constant_mask [0] : vector<3xi1>
            %r = vector.mask %k { vector.reduction <minsi>, %v : vector<3xi8> into i8 }
                : vector<3xi1> -> i8""",
            "i8",
            127,
        ),
        (
            """%a = vector.broadcast %x : i8 to vector<3xi8>
            %r = vector.multi_reduction <add>, %v, %a [] : vector<3xi8> to vector<3xi8>""",
            "vector<3xi8>",
            [17, 18, 20],
        ),
        (
            """%r = vector.contract {iterator_types = ["reduction"], kind = #vector.kind<maxui>,
                indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>,
                affine_map<(i) -> ()>]} %v, %v, %x : vector<3xi8>, vector<3xi8> into i8""",
            "i8",
            16,
        ),
    ],
)
def test_a_value(body, type, expected):
    outcome = run(function(body, type, "%v: vector<3xi8>, %x: i8"), [1, 2, 4], 16)
    assert outcome.results == (expected,)


@pytest.mark.parametrize(
    ("inclusive", "expected"), [("true", ([1, 3, 7], 7)), ("false", ([16, 17, 19], 19))]
)
def test_scan(inclusive, expected):
    program = parse(f"""func.func @f(%v: vector<3xi8>, %a: vector<i8>)
        -> (vector<3xi8>, vector<i8>) {{
        %r:2 = vector.scan <add>, %v, %a {{inclusive = {inclusive}, reduction_dim = 0}}
            : vector<3xi8>, vector<i8>
        return %r#0, %r#1 : vector<3xi8>, vector<i8>
    }}""")
    assert run(program, [1, 2, 4], 16).results == expected


def test_the_ops_that_22_dropped():
    vector = "vector<2xi8>"
    assert run(one_op("vector.splat", ["i8"], [vector]), 7).results == ([7, 7],)
    extract = one_op("vector.extractelement", [vector, "i128"], ["i8"])
    assert [run(extract, [5, 6], n).results for n in (1, 2, 2**64)] == [(6,), (None,), (None,)]
    insert = one_op("vector.insertelement", ["i8", vector, "i32"], [vector])
    assert run(insert, 7, [5, 6], 0).results == ([7, 6],)
    block = one_op("vector.extract_map", ["vector<4xi8>", "index"], [vector])
    assert run(block, [5, 6, 7, 8], 1).results == ([7, 8],)


def test_shapes_that_do_not_fit_have_no_meaning():
    order = {"permutation": IntArrayAttr((1, 0))}
    op = one_op("vector.transpose", ["vector<2x3xi8>"], ["vector<2x3xi8>"], order).entry.operations[
        0
    ]
    with pytest.raises(Unsupported, match="vector<2x3xi8>"):
        registry.lookup(op.name)(op).check()


def masked(op, type):
    return f"%r = vector.mask %k {{ {op} }} : vector<2xi1> -> {type}"


VERDICTS = {
    "padding past the end is defined": (
        "%r = " + READ.format("%c1", ""),
        "%r = " + READ.format("%c1", " {in_bounds = [true]}"),
        "vector<2xi8>",
        "wrong",
    ),
    "a true promise changes nothing": (
        "%r = " + READ.format("%c0", ""),
        "%r = " + READ.format("%c0", " {in_bounds = [true]}"),
        "vector<2xi8>",
        "proved",
    ),
    "a negative start may pad": (
        """%e = tensor.extract %t[%c0] : tensor<2xi8>
        %r = vector.from_elements %x, %e : vector<2xi8>""",
        "%r = " + READ.format("%minus", ""),
        "vector<2xi8>",
        "tested",
    ),
    "a lane that is off may break the promise": (
        "%o = vector.constant_mask [1] : vector<2xi1>\n%r = " + READ.format("%c1", ", %o"),
        "%o = vector.constant_mask [1] : vector<2xi1>\n%r = "
        + READ.format("%c1", ", %o {in_bounds = [true]}"),
        "vector<2xi8>",
        "tested",
    ),
    "a mask around a read is its own mask": (
        masked(READ.format("%c0", ""), "vector<2xi8>"),
        "%r = " + READ.format("%c0", ", %k"),
        "vector<2xi8>",
        "proved",
    ),
    "lanes that are off need not hold the padding": (
        masked(READ.format("%c0", ""), "vector<2xi8>"),
        "%r = " + READ.format("%c0", ""),
        "vector<2xi8>",
        "tested",
    ),
    "a reduction skips lanes that are off": (
        masked("vector.reduction <add>, %v : vector<2xi8> into i8", "i8"),
        "%r = vector.reduction <add>, %v : vector<2xi8> into i8",
        "i8",
        "wrong",
    ),
    "an empty mask takes the passthru": (
        "%r = vector.mask %k, %w { vector.yield %v : vector<2xi8> } : vector<2xi1> -> vector<2xi8>",
        "%r = arith.select %k, %v, %w : vector<2xi1>, vector<2xi8>",
        "vector<2xi8>",
        "proved",
    ),
    "a position out of bounds is poison": (
        """%b = vector.broadcast %x : i8 to vector<2xi8>
        %r = vector.extract %b[%i] : i8 from vector<2xi8>""",
        "%r = arith.andi %x, %x : i8",
        "i8",
        "proved",
    ),
    "a scalable vector has more lanes than its type shows": (
        "%r = vector.reduction <or>, %s : vector<[2]xi8> into i8",
        """%p = vector.scalable.extract %s[0] : vector<2xi8> from vector<[2]xi8>
        %r = vector.reduction <or>, %p : vector<2xi8> into i8""",
        "i8",
        "wrong",
    ),
    "a sum of one float is that float": (
        "%r = " + SUM.format("%f", 1),
        "%r = vector.extract %f[0] : f32 from vector<1xf32>",
        "f32",
        "proved",
    ),
    "floats may be summed in any order": (
        "%r = " + SUM.format("%g", 3),
        "%p = vector.shuffle %g, %g [2, 1, 0] : vector<3xf32>, vector<3xf32>\n%r = "
        + SUM.format("%p", 3),
        "f32",
        "tested",
    ),
    "but none may be left out": (
        "%r = " + SUM.format("%g", 3),
        "%p = vector.shuffle %g, %g [0, 1] : vector<3xf32>, vector<3xf32>\n%r = "
        + SUM.format("%p", 2),
        "f32",
        "wrong",
    ),
    "a masked store leaves memory alone": (
        "vector.maskedstore %m[%c0], %k, %v : memref<2xi8>, vector<2xi1>, vector<2xi8>",
        "vector.store %v, %m[%c0] : memref<2xi8>, vector<2xi8>",
        None,
        "wrong",
    ),
    "a compressed store closes the gaps": (
        "vector.compressstore %m[%c0], %k, %v : memref<2xi8>, vector<2xi1>, vector<2xi8>",
        "vector.maskedstore %m[%c0], %k, %v : memref<2xi8>, vector<2xi1>, vector<2xi8>",
        None,
        "wrong",
    ),
    "a scatter to consecutive places is a masked store": (
        """%o = vector.step : vector<2xindex>
        vector.scatter %m[%i][%o], %k, %v
            : memref<2xi8>, vector<2xindex>, vector<2xi1>, vector<2xi8>""",
        "vector.maskedstore %m[%i], %k, %v : memref<2xi8>, vector<2xi1>, vector<2xi8>",
        None,
        "proved",
    ),
    "what is printed is seen": (
        "vector.print %v : vector<2xi8>",
        "vector.print %w : vector<2xi8>",
        None,
        "wrong",
    ),
}


@pytest.mark.parametrize("case", VERDICTS)
def test_a_verdict(case):
    *bodies, type, verdict = VERDICTS[case]
    unused = [line for line in ARGUMENTS.split(",") if "%s:" in line and "%s" not in bodies[0]]
    arguments = ",".join(line for line in ARGUMENTS.split(",") if line not in unused)
    end = "" if type else "\n%r = arith.constant 0 : i8"
    before, after = (function(body + end, type or "i8", arguments) for body in bodies)
    assert judge(before, after).verdict == verdict


@pytest.mark.parametrize(("order", "verdict"), [("1, 0", "proved"), ("0, 1", "wrong")])
def test_a_million_lanes(order, verdict):
    type = "vector<1024x1024xi8>"
    there = f"%p = vector.transpose %v, [1, 0] : {type} to {type}\n"
    back = f"%r = vector.transpose %p, [{order}] : {type} to {type}"
    same = f"%r = vector.shape_cast %v : {type} to {type}"
    before, after = (function(body, type, f"%v: {type}") for body in (there + back, same))
    assert judge(before, after).verdict == verdict
