import json

import foldcheck
from foldcheck.report.document import json_text
from foldcheck.report.excerpts import excerpts_of
from foldcheck.report.page import html_text


def chain(length, first=0, **changed):
    """Each op takes the one before it and %x. `at7="..."` replaces the eighth."""
    lines, last = ["func.func @f(%x: i8, %y: i8) -> i8 {"], "%y"
    for n in range(length):
        op = changed.get(f"at{n}", "arith.xori {}, %x" if n % 2 else "arith.addi {}, %x")
        if op:
            lines.append(f"  %{first + n} = {op.format(last)} : i8")
            last = f"%{first + n}"
    return [*lines, f"  return {last} : i8", "}"]


def test_a_short_pair_is_whole():
    old, new = chain(30), chain(30, at20="arith.subi {}, %x")
    assert excerpts_of(old, new) == (old, new)


def test_renumbered_values_are_no_difference():
    old, new = chain(3000), chain(3000, 7, at2000="arith.subi {}, %x", at100="")
    left, right = excerpts_of(old, new)
    assert old[2001] in left and new[2000] in right
    assert left[0] == right[0] == old[0]


def test_an_operand_alone_is_a_difference():
    old, new = chain(300), chain(300, 7, at200="arith.addi {}, %y")
    gaps = "... 197 more lines", "... 98 more lines"
    assert excerpts_of(old, new)[1] == [new[0], gaps[0], *new[198:205], gaps[1]]


def test_changes_that_do_not_fit_are_counted():
    new = chain(300, **{f"at{n}": "arith.subi {}, %x" for n in range(100, 300)})
    assert excerpts_of(chain(300), new)[1][-1] == "... 166 more lines, 164 of them changed"


def test_a_large_constant_shows_the_element_that_differs():
    old, new = ([f"%0 = arith.constant dense<{[*range(1000), n, *range(1000)]}>"] for n in (-1, -2))
    (left,), (right,) = excerpts_of(old, new)
    assert "999, -1, 0" in left and "999, -2, 0" in right and len(right) < 300


def test_with_no_output_the_start_is_shown():
    assert excerpts_of(chain(100), []) == ([*chain(100)[:40], "... 63 more lines"], [])


def test_people_get_the_difference_and_scripts_the_whole(opt22, save):
    old, new = chain(200), chain(200, at150="arith.subi {}, %x")
    report = foldcheck.compare(save("\n".join(old)), save("\n".join(new), "b.mlir"), out=None)
    for text in (str(report), html_text(report)):
        assert "%150 = arith.subi" in text and "%20 =" not in text
    assert json.loads(json_text(report))["findings"][0]["after"].count("arith.") == 200
