"""What the generators of the vector dialect make."""

from dialects.vector.programs import generated, grammar_for, op_names

from foldcheck.engines import make_engine
from foldcheck.oracles import Options, judge
from foldcheck.oracles.refinement import QUICK
from foldcheck.protocol.engine import Failure
from foldcheck.semantics import registry
from foldcheck.verdicts import Verdict


def test_each_release_accepts_the_programs(any_opt):
    engine = make_engine(any_opt, "--symbol-dce")
    programs = list(generated(grammar_for(engine), range(400)))
    refused = [answer for answer in engine.fold(programs) if isinstance(answer, Failure)]
    assert len(refused) <= len(programs) // 100, refused


def test_every_op_is_generated_and_fits_its_declaration():
    programs = list(generated(grammar_for(make_engine("embedded")), range(1500)))
    declared = {op.name for op in registry.all_ops("vector")}
    assert declared - op_names(programs) == {"vector.print"}
    for program in programs:
        for op in program.function.walk():
            registry.lookup(op.name)(op).check()


def test_the_embedded_folds_are_right_and_few_programs_are_never_defined():
    engine = make_engine("embedded")
    programs = list(generated(grammar_for(engine), range(800)))
    pairs = zip(programs, engine.fold(programs), strict=True)
    judgements = [judge(before, after, Options(effort=QUICK)) for before, after in pairs]
    changed = [j for j in judgements if j.verdict is not Verdict.UNCHANGED]
    assert not [j for j in changed if j.verdict.is_finding]
    undefined = [j for j in changed if "defined" in (j.reason or "")]
    assert len(undefined) < len(changed) // 10
