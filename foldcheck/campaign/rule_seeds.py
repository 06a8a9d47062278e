"""A search that starts from the source patterns of DRR rules, and what came of each rule."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from random import Random

from foldcheck.campaign.results import Report, Result
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.sources import generated
from foldcheck.downstream.rules.drr import DrrRule, read_drr
from foldcheck.downstream.rules.seeds import Seeder, is_number
from foldcheck.downstream.targets import has_generator
from foldcheck.errors import FoldcheckError
from foldcheck.findings.trials import Harness
from foldcheck.ir import Program
from foldcheck.protocol.engine import Capability
from foldcheck.semantics import registry
from foldcheck.strategies.grammar import Grammar
from foldcheck.text import counted
from foldcheck.verdicts import Judgement, Verdict

_CANDIDATES = 64
_FIRING_SEEDS, _OTHER_SEEDS = 20, 4
_JUDGED_SEEDS = 3


def _is_of(pattern: str | None, rule: DrrRule) -> bool:
    return (pattern or "").rpartition("::")[2] == rule.place.name


class SeededRules:
    """Give `source` to a search that has this `setup`, and then its report to `conclude`.

    Ops that foldcheck does not generate are learned from the definitions that the files include,
    which aims to end by `deadline`. `targets` and `examples` are further ones, as for `fuzz`.
    """

    def __init__(
        self,
        files: Sequence[str],
        setup: Setup,
        seed: int,
        deadline: float = math.inf,
        targets: Sequence[str] = (),
        examples: Sequence[str] = (),
    ) -> None:
        by_file = {file: read_drr(file) for file in files}
        for file in [file for file in files if not by_file[file]]:
            raise FoldcheckError(f"{file} has no rule; name a file of `Pat` or `Pattern` records")
        self.rules = [rule for rules in by_file.values() for rule in rules]
        engine = setup.harness().engine
        if Capability.TEXT not in engine.capabilities:
            raise FoldcheckError(
                f"the rules of {files[0]} are tested in the binary that was built from them; "
                "name it with --engine"
            )
        trees = [x for rule in self.rules for x in rule.source.walk() if not is_number(x)]
        self._known = engine.known_ops([*{tree.op for tree in trees}])
        if not self._known:
            raise FoldcheckError(
                f"{engine.name} knows no op that {files[0]} matches; name another --engine"
            )
        defining = () if all(map(has_generator, self._known)) else files
        self.setup = setup._replace(dialects=(*dict.fromkeys([*setup.dialects, *defining]),))
        drawn = generated([*sorted(self._known), *targets], examples, self.setup, deadline)
        harness = self.setup.harness()
        ops = [op for name in drawn.ops if (op := registry.lookup(name))]
        ops += drawn.learning.ops(harness.engine) if drawn.learning else []
        seeder = Seeder(Grammar.for_engine(ops, harness.engine), Random(seed))
        self._samples: dict[int, list[Judgement]] = {}
        candidates = [seeder.seeds(rule.source, _CANDIDATES) for rule in self.rules]
        rows = zip_longest(*self._vetted(harness, candidates))
        self.source = replace(drawn, seeds=[str(seed) for row in rows for seed in row if seed])

    def _vetted(self, harness: Harness, candidates: list[list[Program]]) -> Iterator[list[Program]]:
        """For each rule, first the programs on which the engine says that it fires."""
        programs = [program for each in candidates for program in each]
        answers = dict(zip(programs, harness.fold(programs), strict=True))
        changed = [x for x, y in answers.items() if isinstance(y, Program) and not x.same_as(y)]
        left = [x for x, y in answers.items() if isinstance(y, Program) and x.same_as(y)]
        coverage = harness.engine.coverage([*changed, *left])
        traces = dict(zip(changed, coverage.traces, strict=False))
        self._tried = [pattern.name for pattern in coverage.tried]
        self._names_patterns = any(coverage.traces)
        self._counts: list[tuple[int, int]] = []
        for number, (rule, own) in enumerate(zip(self.rules, candidates, strict=True)):
            valid = [x for x in own if getattr(answers[x], "verdict", None) is not Verdict.REJECTED]
            rewritten = [x for x in valid if x not in left]
            firing = [
                x
                for x in rewritten
                if not self._names_patterns
                or not isinstance(answers[x], Program)
                or any(_is_of(p.name, rule) for p in getattr(traces.get(x), "fired", ()))
            ]
            self._counts.append((len(valid), len(rewritten)))
            self._samples[number] = [
                harness.trial(x, answers[x]).judgement for x in firing[:_JUDGED_SEEDS]
            ]
            yield [*firing[:_FIRING_SEEDS], *[x for x in valid if x not in firing][:_OTHER_SEEDS]]

    def conclude(self, report: Report) -> None:
        """Adds a row for each rule. One that was never seen to fire keeps the run from passing."""
        rows = [Result(*rule.place, *self._outcome(n, report)) for n, rule in enumerate(self.rules)]
        report.results += rows
        fired = [rule.place.name for rule in self.rules if self._fired(rule, report)]
        if self._names_patterns:
            share = f"{len(fired)} of {counted(len(rows), 'rule')} fired"
            report.notes.append(f"{share}: {', '.join(fired)}" if fired else share)
        if untested := [row for row in rows if row.verdict is Verdict.UNSUPPORTED]:
            report.notes += [f"{row.name}: {row.reason}" for row in untested]
            report.not_run = (
                report.not_run or f"{counted(len(untested), 'rule')} could not be tested"
            )

    @staticmethod
    def _fired(rule: DrrRule, report: Report) -> int:
        return sum(n for pattern, n in report.tally.patterns.items() if _is_of(pattern.name, rule))

    def _outcome(self, number: int, report: Report) -> tuple[Verdict, str | None]:
        rule, samples = self.rules[number], self._samples[number]
        ops = [tree.op for tree in rule.source.walk() if not is_number(tree)]
        for finding in (*report.findings, *report.known):
            has_its_ops = not self._names_patterns and set(finding.ops) == set(ops)
            if _is_of(finding.culprit, rule) or has_its_ops:
                return finding.kind, f"see {finding.file}" if finding.file else None
        (valid, rewritten), fired = self._counts[number], self._fired(rule, report)
        if lacking := [op for op in ops if op not in self._known]:
            return Verdict.UNSUPPORTED, f"the engine does not know {lacking[0]}"
        if samples and not any(each.verdict.is_judged for each in samples):
            return Verdict.UNSUPPORTED, f"what it rewrote was not judged: {samples[0].reason}"
        if fired:
            return Verdict.TESTED, f"it fired on {counted(fired, 'program')}"
        if not valid:
            return Verdict.UNSUPPORTED, "no valid program was made that it matches"
        if samples and not self._names_patterns and report.total >= 2 * len(self.source.seeds):
            changed = f"{rewritten} of {valid} programs that it matches were rewritten"
            return Verdict.TESTED, f"{changed}; the engine does not say by which pattern"
        if samples:
            return Verdict.UNSUPPORTED, "the search ended before it came to this rule's programs"
        # An op that is left alone has met all its patterns.
        was_tried = any(_is_of(name, rule) for name in self._tried)
        if self._names_patterns and rewritten < valid and not was_tried:
            return Verdict.UNSUPPORTED, "the engine's pipeline has no pattern of this name"
        others = f", of which something else rewrote {rewritten}" if rewritten else ""
        return Verdict.UNSUPPORTED, f"it never fired on {counted(valid, 'program')}{others}"
