"""What the generators of branches, loops and calls make."""

from dialects.vector.programs import generated

from foldcheck.engines import make_engine
from foldcheck.protocol.engine import Failure
from foldcheck.semantics import registry
from foldcheck.strategies.grammar import Grammar

DIALECTS = ("scf.", "cf.", "affine.", "func.", "builtin.")


def test_every_release_reads_generated_programs(any_opt):
    engine = make_engine(any_opt, "--symbol-dce")
    ops = [op for op in registry.all_ops() if op.name.startswith(tuple(DIALECTS))]
    known = engine.known_ops([op.name for op in ops])
    grammar = Grammar.for_engine([op for op in ops if op.name in known], engine)
    programs = list(generated(grammar, range(400)))
    answers = engine.fold(programs)
    assert len(programs) > 380
    assert [a.reason for a in answers if isinstance(a, Failure) and a.verdict == "rejected"] == []
