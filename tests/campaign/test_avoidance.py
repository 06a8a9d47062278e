import pytest
from engines.samples import function

from foldcheck.campaign.avoidance import Avoidance, Death, Deaths
from foldcheck.campaign.triage import Memory
from foldcheck.engines import make_engine
from foldcheck.findings.trials import Harness
from foldcheck.protocol.engine import Failure, FailureKind
from foldcheck.verdicts import Verdict

HANG = Failure(Verdict.HANG, "the engine did not finish")
CRASH = Failure(Verdict.CRASH, "the engine crashed", "a::fold")
SPARSE, DENSE = "sparse<[[0]], [3]>", "dense<3>"


def on_constant(op, value=SPARSE, element="index"):
    type = f"vector<2x{element}>"
    return function(
        f"""%c = "arith.constant"() {{value = {value} : {type}}} : () -> {type}
        %r = "{op}"(%x, %c) : ({type}, {type}) -> {type}
        "func.return"(%r) : ({type}) -> ()""",
        f"%x: {type}",
        f"({type}) -> {type}",
    )


def avoidance(failure, *programs):
    harness = Harness(make_engine("embedded"), lambda *_: pytest.fail("nothing is to be judged"))
    deaths = [Death.of(harness.trial(program, failure)) for program in programs]
    return Avoidance(Memory(), Deaths().with_more(deaths))


@pytest.mark.parametrize("failure", [HANG, CRASH._replace(kind=FailureKind.OUT_OF_ROOM)])
def test_what_two_costly_deaths_share_is_mostly_skipped_on_a_third_op(failure):
    share = avoidance(failure, on_constant("arith.addi"), on_constant("arith.subi")).share_let_by
    assert 0 < share(on_constant("arith.muli")) < 0.1
    assert share(on_constant("arith.muli", DENSE)) == 1
    assert share(on_constant("arith.muli", element="i8")) == 1
    assert share(on_constant("math.ipowi")) == 1


@pytest.mark.parametrize(
    ("failure", "second", "value"),
    [
        (CRASH, "arith.subi", SPARSE),
        (HANG, "arith.addi", SPARSE),
        (HANG, "math.ipowi", SPARSE),
        (HANG, "arith.subi", DENSE),
    ],
)
def test_other_deaths_are_held_against_no_third_op(failure, second, value):
    programs = on_constant("arith.addi", value), on_constant(second, value)
    assert avoidance(failure, *programs).share_let_by(on_constant("arith.muli", value)) == 1
