"""How two files are paired: by symbol path, whatever their order and their private names."""

import subprocess

import pytest

import foldcheck

PASSING = {"unchanged", "proved"}


@pytest.fixture
def compared(opt22, save, tmp_path):
    def run(before, after):
        paths = save(before, "before.mlir"), save(after, "after.mlir")
        return foldcheck.compare(*paths, out=tmp_path / "out", jobs=1)

    return run


@pytest.fixture
def verdicts(compared):
    return lambda *texts: {row.name: row.verdict for row in compared(*texts).results}


def gives(number, name="f", visibility="", adds=False):
    extra = "%z = arith.constant 0 : i8\n%r = arith.addi %c, %z : i8\n" if adds else ""
    return (
        f"func.func {visibility} @{name}() -> i8 {{\n%c = arith.constant {number} : i8\n{extra}"
        f"return {'%r' if adds else '%c'} : i8\n}}\n"
    )


def module(text, name=""):
    return f"module {name} {{\n{text}}}\n"


def state(name, value=0, words='"private"'):
    return f"memref.global {words} @{name} : memref<i8> = dense<{value}>\n"


def getter(name, symbol):
    return f"""func.func @{name}() -> i8 {{
  %m = memref.get_global @{symbol} : memref<i8>
  %v = memref.load %m[] : memref<i8>
  return %v : i8
}}
"""


def setter(name, symbol):
    return f"""func.func @{name}(%x: i8) {{
  %m = memref.get_global @{symbol} : memref<i8>
  memref.store %x, %m[] : memref<i8>
  return
}}
"""


def calls(name, callee, visibility=""):
    return f"""func.func {visibility} @{name}() -> i8 {{
  %r = func.call @{callee}() : () -> i8
  return %r : i8
}}
"""


def test_rows_show_the_path_where_a_name_repeats(verdicts):
    a, b = module(gives(1) + gives(3, "g"), "@a"), module(module(gives(2), "@c"), "@b")
    assert verdicts(a + b, b + a.replace("constant 1", "constant 2")) == {
        "a::@f": "wrong",
        "g": "unchanged",
        "b::@c::@f": "unchanged",
    }


@pytest.mark.parametrize("part", [module, "{}// -----\n".format], ids=["unnamed", "split"])
def test_the_order_of_nameless_parts_is_not_observable(compared, part):
    before = "".join(part(gives(n, adds=True)) for n in (1, 2, 3))
    assert compared(before, "".join(part(gives(n)) for n in (3, 1, 2))).counts == {"proved": 3}
    rows = compared(before, "".join(part(gives(n)) for n in (3, 1, 7))).results
    assert [row.verdict for row in rows] == ["proved", "wrong", "proved"]
    rows = compared(before, "".join(part(gives(n)) for n in (3, 1))).results
    assert [row.verdict for row in rows] == ["proved", "invalid", "proved"]


def test_files_may_be_split_in_different_places(verdicts):
    f, g = gives(1), gives(2, "g")
    for texts in [(f + g, f"{g}// -----\n{f}"), (f"{g}// -----\n{f}", module(f + g))]:
        assert verdicts(*texts) == {"f": "unchanged", "g": "unchanged"}


def test_private_globals_may_swap_names(verdicts):
    def text(first, second, values=(0, 0)):
        symbols = state(first, values[0]) + state(second, values[1])
        return symbols + setter("set", first) + getter("get", first) + getter("other", second)

    for values in [(0, 0), (1, 2)]:
        assert set(verdicts(text("g", "h", values), text("h", "g", values)).values()) <= PASSING


def test_a_renaming_is_found_where_the_order_of_uses_misleads(verdicts):
    def text(first, second, order):
        gets = [f"%a = memref.get_global @{first}", f"%b = memref.get_global @{second}"][::order]
        return f"""{state(first)}{state(second)}func.func @f(%x: i8) -> i8 {{
          {gets[0]} : memref<i8>
          {gets[1]} : memref<i8>
          memref.store %x, %a[] : memref<i8>
          %v = memref.load %b[] : memref<i8>
          return %v : i8
        }}"""

    for names in ["gh", "hg", "xy"]:
        assert verdicts(text("g", "h", 1), text(*names, -1)) == {"f": "proved"}


def test_a_store_to_the_other_global_is_wrong_under_every_renaming(verdicts):
    rest = state("g") + state("h") + getter("g1", "g") + getter("g2", "g") + getter("h1", "h")
    assert verdicts(rest + setter("set", "g"), rest + setter("set", "h"))["set"] == "wrong"


def test_a_fault_is_found_among_many_renamed_globals(compared):
    def text(names):
        parts = [state(x) + setter(f"s{n}", x) + getter(f"g{n}", x) for n, x in enumerate(names)]
        return "".join(parts)

    after = text("hgfedcba").replace("memref.store %x, %m[] : memref<i8>", "", 1)
    assert compared(text("abcdefgh"), after).counts == {"unchanged": 15, "wrong": 1}


@pytest.mark.parametrize("names", ["gh", "xy"])
def test_a_mutable_global_is_neither_split_nor_merged(compared, names):
    one = state("g") + setter("set", "g") + getter("get", "g")
    two = state(names[0]) + state(names[1]) + setter("set", names[0]) + getter("get", names[1])
    for texts in [(one, two), (two, one)]:
        report = compared(*texts)
        assert (report.counts, report.exit_status) == ({"unsupported": 2}, 3)


def test_equal_constants_and_functions_may_be_merged(verdicts):
    def text(first, second):
        constants = "".join(state(name, 5, '"private" constant') for name in {first, second})
        functions = "".join(gives(1, f"p{name}", "private") for name in {first, second})
        return f"""{constants}{functions}func.func @f() -> (memref<i8>, memref<i8>, () -> i8) {{
          %a = memref.get_global @{first} : memref<i8>
          %b = memref.get_global @{second} : memref<i8>
          %c = func.call @p{first}() : () -> i8
          %p = func.constant @p{second} : () -> i8
          return %a, %b, %p : memref<i8>, memref<i8>, () -> i8
        }}"""

    for after in ["aa", "bb", "cc"]:
        assert verdicts(text("a", "b"), text(*after))["f"] in PASSING
        assert verdicts(text(*after), text("a", "b"))["f"] in PASSING
    assert verdicts(text("a", "b"), text("c", "c").replace("<5>", "<6>"))["f"] not in PASSING


def test_private_functions_may_swap_names_while_they_change(verdicts):
    def text(first, second, adds):
        helpers = gives(1, first, "private", adds) + gives(2, second, "private", adds)
        return helpers + calls("f", first) + calls("g", second)

    assert set(verdicts(text("p", "q", True), text("q", "p", False)).values()) == {"proved"}


def test_a_private_symbol_of_a_nested_module_may_be_renamed(verdicts):
    def text(name, order=1, number=1):
        inner = "".join([gives(number, name, "nested"), gives(2, "other")][::order])
        use = f'func.func @f() {{\n"my.launch"() {{to = [@m::@{name}]}} : () -> ()\nreturn\n}}\n'
        return module(inner, "@m") + use

    assert set(verdicts(text("k"), text("k_0", -1)).values()) == {"unchanged"}
    assert verdicts(text("k"), text("k_0", number=3))["f"] not in PASSING


def test_declarations_keep_their_names(verdicts):
    def text(name):
        return f"func.func private @{name}() -> i8\n" + calls("f", name)

    assert verdicts(text("sin"), text("cos")) == {"f": "wrong"}
    assert verdicts(text("p"), gives(1, "p", "private") + calls("f", "p")) == {"f": "unsupported"}


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        ("", "missing from the output"),
        (gives(1, visibility="private"), "no longer public"),
        ("func.func private @f() -> i8\n", "only declares"),
    ],
)
def test_a_lost_public_function_is_a_finding_that_replays(compared, tmp_path, after, reason):
    report = compared(gives(1) + gives(2, "g"), after + gives(2, "g"))
    assert report.counts == {"unchanged": 1, "invalid": 1}
    assert reason in report.findings[0].reason
    assert foldcheck.replay(tmp_path / "out").counts == {"invalid": 1}


def test_private_functions_come_and_go_and_a_new_public_one_is_mentioned(compared):
    after = gives(1) + calls("new", "helper") + gives(3, "helper", "private")
    report = compared(gives(1) + gives(2, "dead", "private"), after)
    assert (report.counts, report.exit_status) == ({"unchanged": 1}, 0)
    assert [note.rpartition(": ")[2] for note in report.notes] == ["@new", "@dead"]
    assert compared(gives(1, "p", "private") + calls("f", "p"), gives(1)).passed


@pytest.mark.parametrize(
    ("before", "after", "row"),
    [
        (state("g", 1, ""), "", ("g", "invalid")),
        (state("g", 1, ""), state("g", 1), ("g", "invalid")),
        (state("g", 1, ""), state("g", 2, ""), ("g", "wrong")),
        (state("g", 1, ""), state("g", 1, "constant"), ("g", "unsupported")),
        ('"my.op"() {n = 1} : () -> ()\n', '"my.op"() : () -> ()\n', ("(module)", "unsupported")),
        ("", '"my.op"() : () -> ()\n', ("(module)", "unsupported")),
    ],
)
def test_a_change_outside_functions_has_a_row(compared, before, after, row):
    report = compared(before + gives(1), after + gives(1))
    assert {(each.name, each.verdict) for each in report.results} == {row, ("f", "unchanged")}
    assert not report.passed


def test_a_function_that_cannot_be_read_is_not_taken_for_deleted(verdicts):
    rest = calls("g", "f") + state("s") + getter("get", "s")
    broken = gives(1).replace("return %c", "return %nothing")
    assert verdicts(gives(1) + rest, broken + rest.replace("@s ", "@t ")) == {
        "f": "rejected",
        "g": "unsupported",
        "get": "unchanged",
    }


def test_what_only_the_second_file_gets_wrong_has_a_row(compared):
    assert compared(gives(1), gives(1) + gives(2)).counts == {"unchanged": 1, "rejected": 1}
    before = module(gives(1), "@a") + module(gives(1), "@b")
    assert compared(before, before + '"my.op"() : () -> ()\n').counts["unsupported"] == 1


HELPER = "func.func private @helper(%x: i8) -> i8 {\nreturn %x : i8\n}\n"
ZERO = HELPER.replace("return %x", "%z = arith.constant 0 : i8\nreturn %z")
CALL = "%r = func.call @helper(%x) : (i8) -> i8"


def caller(body, name="f", visibility=""):
    return f"func.func {visibility} @{name}(%x: i8) -> i8 {{\n{body}\nreturn %r : i8\n}}\n"


@pytest.mark.parametrize(
    "callers",
    [
        caller(CALL, "b", "private")
        + caller(CALL.replace("helper", "b"), "a", "private")
        + caller(CALL.replace("helper", "a")),
        caller(
            """%c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %n = arith.index_cast %x : i8 to index
            %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> i8 {
              %v = func.call @helper(%a) : (i8) -> i8
              scf.yield %v : i8
            }"""
        ),
        caller(CALL.replace("%r", "%v") + "\n%r = emitc.bitwise_not %v : (i8) -> i8"),
    ],
    ids=["chain", "loop", "caller with no verdict"],
)
def test_a_plain_difference_in_a_private_function_is_found(compared, callers):
    report = compared(HELPER + callers, ZERO + callers)
    assert report.counts["wrong"] == 1


def test_a_private_difference_that_no_caller_settles_does_not_pass(compared):
    body = "%y = emitc.bitwise_not %x : (i8) -> i8\n" + CALL.replace("%x", "%y")
    report = compared(
        HELPER + caller(body) + gives(1, "g", adds=True), ZERO + caller(body) + gives(1, "g")
    )
    assert (report.counts["proved"], report.exit_status) == (1, 3)
    assert "@helper is private" in str(report)


def test_a_real_pipeline_on_private_symbols_gives_no_finding(compared, opt22, save):
    text = state("g") + state("dead") + gives(1, "p", "private") + gives(1, "q", "private")
    text += setter("set", "g") + calls("a", "p") + calls("b", "q") + module(gives(4, adds=True))
    for flags in ["--duplicate-function-elimination", "--inline --sccp --symbol-dce"]:
        after = subprocess.check_output([opt22, *flags.split()], input=text, text=True, timeout=60)
        assert compared(text, after).passed
        assert foldcheck.check(save(text), engine=opt22, pipeline=flags, out=None, jobs=1).passed


def test_a_contested_case_is_named_in_words_beside_its_row(compared_files):
    def sum_of(order):
        return f"""func.func @f(%v: vector<3xf32>) -> f32 {{
          %w = vector.shuffle %v, %v {order} : vector<3xf32>, vector<3xf32>
          %r = vector.reduction <add>, %w : vector<3xf32> into f32
          return %r : f32
        }}"""

    (row,) = compared_files(sum_of([0, 1, 2]), sum_of([2, 1, 0]))
    assert row.verdict == "tested" and "a reduction in any order: C19" in row.reason
