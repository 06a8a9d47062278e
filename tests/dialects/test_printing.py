"""`vector.print` means the text that mlir-runner-22 writes for it."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.runner import LOWERING

TYPES = [
    *("i1", "si1", "i3", "si8", "ui3", "ui64", "i33", "index", "f16", "f32"),
    *("vector<i32>", "vector<3xi1>", "vector<2x2xi3>", "vector<2xui5>", "vector<2xsi1>"),
    *("vector<2x1x2xindex>", "vector<2xf32>", "vector<2xbf16>", "vector<[2]xi8>"),
]
MARKS = ["no_punctuation", "newline", "comma", "open", "close"]


def number(value, type):
    """Prints a constant of any integer type."""
    signless = type.lstrip("su")
    return f"""
        %a = arith.constant dense<{value}> : vector<1x{signless}>
        %b = vector.bitcast %a : vector<1x{signless}> to vector<1x{type}>
        %x = vector.extract %b[0] : {type} from vector<1x{type}>
        vector.print %x : {type}"""


def vector(value, type, mark="newline"):
    return f"""
        %x = arith.constant dense<{value}> : {type}
        vector.print %x : {type} punctuation <{mark}>"""


def text(string):
    return f'vector.print str "{string}"'


def marks(*names):
    return "\n".join(f"vector.print punctuation <{name}>" for name in names)


PAIRS = [
    (number(1, "i1"), number(1, "i8")),
    (number(1, "si1"), number(1, "i8")),
    (number(1, "si1"), number(-1, "i8")),
    (number(-1, "i3"), number(-1, "i33")),
    (number(-1, "ui3"), number(7, "i8")),
    (number(-1, "ui8"), number(-1, "i8")),
    (number(-1, "index"), number(-1, "ui64")),
    (number(-1, "index"), number(-1, "i64")),
    (vector(7, "vector<i32>"), vector(7, "vector<1xi32>")),
    (vector(7, "vector<i32>"), number(7, "i32")),
    (vector(7, "vector<1x2xi8>"), vector(7, "vector<2x1xi8>")),
    (vector(0.5, "vector<2xf16>"), vector(0.5, "vector<2xf64>")),
    (
        vector(7, "vector<2xi8>", "comma"),
        vector(7, "vector<2xi8>", "no_punctuation") + "\n" + text(", "),
    ),
    (vector(1.0000001, "vector<2xf32>"), vector(1.0, "vector<2xf32>")),
    (vector(1.00001, "vector<2xf32>"), vector(1.0, "vector<2xf32>")),
    (vector(1.00000001, "vector<f64>"), vector(1.0, "vector<f64>")),
    (vector(-0.0, "vector<2xf32>"), vector(0.0, "vector<2xf32>")),
    (marks(*MARKS), text("\\n, (  )")),
    (text("ab"), text("ab\\n")),
    (text("ab\\00cd"), text("ab")),
]


@pytest.fixture
def printed(opt22, tool):
    library = Path(shutil.which(tool("mlir-runner-22"))).resolve().parents[1] / "lib"
    utilities = next(library.glob("libmlir_c_runner_utils.so*"))
    runner = ["mlir-runner-22", "--entry-point-result=void", f"--shared-libs={utilities}"]

    def run(body):
        text = f"func.func @main() {{\n{body}\nreturn\n}}"
        for command in ([opt22, *LOWERING], runner):
            text = subprocess.check_output(command, input=text, text=True)
        return text

    return run


@pytest.mark.parametrize(("first", "second"), PAIRS, ids=range(len(PAIRS)))
def test_prints_are_equal_where_their_texts_are(verdict, printed, first, second):
    expected = "proved" if printed(first) == printed(second) else "wrong"
    assert verdict("()", f"{first}\nreturn", f"{second}\nreturn") == expected


@pytest.mark.parametrize(("type", "mark"), [(t, MARKS[n % 5]) for n, t in enumerate(TYPES)])
def test_printing_lane_by_lane_is_right(verdict_of_pass, type, mark):
    body = f"vector.print %x : {type} punctuation <{mark}>\nreturn"
    expected = "tested" if "[" in type else "proved"
    assert verdict_of_pass("--convert-vector-to-scf", f"(%x: {type})", body) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("arith.addf %x, %y", "arith.addf %y, %x", "proved"),
        ("arith.addf %x, %y", "arith.subf %x, %y", "wrong"),
        ("math.sin %x", "math.cos %x", "wrong"),
    ],
)
def test_printed_floats_that_are_unknown_are_judged(verdict, before, after, expected):
    bodies = [f"%r = {op} : f32\nvector.print %r : f32\nreturn" for op in (before, after)]
    assert verdict("(%x: f32, %y: f32)", *bodies) == expected
