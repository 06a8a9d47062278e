"""One scenario for a pair: a proof, or else a witness, or else the reason why there is neither."""

from contextlib import suppress

from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import Program
from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.kernel.verdict import MAY_BE_UNDEF, Prover, Unproved
from foldcheck.oracles.prove.decider import Decider
from foldcheck.oracles.prove.solver import NoModel
from foldcheck.oracles.prove.witness import Witness
from foldcheck.reasons import Ground, Reason, contested
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.context import LARGE_EXTENT
from foldcheck.semantics.run import Stance
from foldcheck.semantics.scenario import Scenario
from foldcheck.semantics.uninterpreted import is_registered
from foldcheck.terms import FALSE, TRUE, Term, any_of
from foldcheck.verdicts import NOTHING_TRIED, Judgement, Verdict, unsupported

_UNCONFIRMED = Judgement(
    Verdict.UNSUPPORTED,
    "internal error: the interpreter does not confirm a difference that the terms show",
    ground=Ground.INTERNAL_ERROR,
)
_SAME_TEXT = Reason(Ground.UNMODELLED, "the same text is printed in other pieces")
_UNDECIDED = {
    NoModel.UNDECIDED: Reason(Ground.SOLVER_LIMIT, "the solver reached its limit"),
    NoModel.SPURIOUS: Reason(Ground.ROUNDING, "a library function was sampled"),
}


class Attempt:
    def __init__(
        self, before: Program, after: Program, scenario: Scenario, decider: Decider
    ) -> None:
        self.scenario, self.decider = scenario, decider
        self.prover = Prover(before, after, scenario, decider)
        self.evidence: tuple[Refinement, Term] | None = None
        """For a `tested`: the terms, and the inputs on which they show no difference."""
        self.mixes_types = self.left_out_large_extents = self.may_differ = False
        self.was_undecided = False

    def close(self) -> None:
        """Lanes and their runs refer to each other, which only the collector would free."""
        for run in self.prover.runs:
            run.data.clear()
        self.prover.runs.clear()

    def judge(self) -> Judgement:
        outcome = self.prover.by_copying()
        if isinstance(outcome, Judgement):
            return outcome
        if outcome.refinement.target.run.record.has_choosing_reductions:
            other = self.prover.by_copying(Stance(repeats_reductions=True))
            if isinstance(other, Judgement):
                return other
        # An obstacle that is not plainly there may be one that the solver could not rule out.
        self.was_undecided = outcome.model is NoModel.UNDECIDED or outcome.reason is not None
        if self.scenario.regroups:
            return NOTHING_TRIED
        if self.scenario.is_wide:
            return self._at_full_width(outcome)
        return self._without_proof(outcome)

    def _at_full_width(self, unproved: Unproved) -> Judgement:
        """A witness is left to other attempts, with small extents."""
        proof, model, _ = unproved
        self.may_differ = isinstance(model, Witness) or model is NoModel.SPURIOUS
        if self.may_differ and proof.source.run.record.occurrences:
            outcome = self.prover.by_choosing()
            if isinstance(outcome, Judgement):
                return outcome
        return NOTHING_TRIED

    def _without_proof(self, unproved: Unproved) -> Judgement:
        from foldcheck.oracles.refute import witnesses

        proof, model, reason = unproved
        records = proof.source.run.record, proof.target.run.record
        self.left_out_large_extents = any(x.reason is LARGE_EXTENT for r in records for x in r.cuts)
        if any(x.direction is Direction.FEWER_INPUTS for r in records for x in r.approximations):
            self.decider = self.decider.for_hunting()
        if reason and not records[1].has_parallel_effects and proof.in_step is TRUE:
            return self._tested(proof, model, reason)
        self.mixes_types = witnesses.mixed_types(proof) is not FALSE
        is_undecided = isinstance(model, NoModel) and not reason
        outcome = None
        if not is_undecided and witnesses.shares_its_unknown_ops(proof):
            outcome = self._by_witness(proof)
        if isinstance(outcome, Judgement):
            return outcome
        if not reason and (missing := _blocking_op(proof)):
            return unsupported(missing)
        return self._tested(proof, model, reason or outcome or _why_no_witness(proof, model))

    def _by_witness(
        self, proof: Refinement, *, of_undef: bool = False
    ) -> Judgement | Reason | None:
        """`None` where, under some reading, there is surely no difference."""
        from foldcheck.oracles.refute import relaxed, witnesses
        from foldcheck.oracles.refute.counterexamples import counterexample
        from foldcheck.oracles.refute.replaying import contradicts

        doubt = None
        for stance in witnesses.lenient_stances(proof):
            lenient = self.prover.compare(
                self.prover.with_undef_inputs(stance) if of_undef else stance
            )
            found = witnesses.find_witness(lenient, self.decider)
            if isinstance(found, Witness):
                if unsound := witnesses.unsound_for(found, lenient):
                    missing = Unsupported(unsound.text, unsound.op, "a long loop")
                    return unsupported(missing)._replace(ground=unsound.ground)
                if witnesses.splits_the_same_text(found, lenient):
                    return _SAME_TEXT
                if witness := relaxed.confirmed(lenient, found, self.prover.compare, self.decider):
                    if contradicts(lenient, witness):
                        return _UNCONFIRMED
                    shown = counterexample(lenient, witness)
                    return Judgement(Verdict.WRONG, counterexample=shown)
                doubt = relaxed.excuse(lenient)
            elif found is not NoModel.IMPOSSIBLE:
                ground, text, _ = _UNDECIDED[found]
                doubt = Reason(ground, f"a difference rests on choices, and {text}")
        if doubt or of_undef:
            return doubt
        outcome = self.prover.by_choosing() if proof.source.run.record.occurrences else None
        if isinstance(outcome, Judgement):
            return outcome
        return (outcome and outcome.reason) or relaxed.excuse(lenient)

    def _tested(self, proof: Refinement, model: Witness | NoModel, reason: Reason) -> Judgement:
        """Only if some defined input was followed to the end, with no more freedom than it has."""
        from foldcheck.oracles.refute import witnesses

        if reason is MAY_BE_UNDEF:
            with suppress(TooLarge):
                if isinstance(found := self._by_witness(proof, of_undef=True), Judgement):
                    return found
        elif self.prover.before.function.name == "llvm.func" and proof.source.events:
            # LLVM settles that a call may not return, so what is only a doubt elsewhere refutes.
            with suppress(TooLarge):
                is_shared = witnesses.shares_its_unknown_ops(proof) and model is NoModel.IMPOSSIBLE
                if is_shared and isinstance(found := self._by_witness(proof), Judgement):
                    return found
        source, target = proof.source, proof.target
        approximations = source.run.record.approximations
        loose = [x.when for x in approximations if x.direction is Direction.MORE_BEHAVIOURS]
        left_out = any_of([source.undefined, source.not_followed, target.not_followed, *loose])
        shown = [
            e.guard & ~e.undefined for e in source.events[:1] if reason.ground is Ground.CONTESTED
        ]
        followed = any_of([~left_out, *shown])
        if self.decider.is_possible(followed) is not True:
            return NOTHING_TRIED
        if model is not NoModel.UNDECIDED:
            self.evidence = proof, followed
        elif not self.scenario.loops.was_summarised:
            self.evidence = proof, followed & ~proof.fails
        return Judgement(Verdict.TESTED, reason.text, ground=reason.ground)


def _blocking_op(proof: Refinement) -> Unsupported | None:
    """Why an op that the engine may know has no meaning: first one that only one side has."""
    sides = proof.source.run, proof.target.run
    names = [{op.name for op in run.record.uninterpreted} for run in sides]
    found = [
        (op.name in names[0] & names[1], missing)
        for run in sides
        for op, missing in run.record.uninterpreted.items()
        if is_registered(run, op)
    ]
    return min(found, key=lambda row: row[0])[1] if found else None


def _why_no_witness(proof: Refinement, model: Witness | NoModel) -> Reason:
    """The proof failed on `model`, and no witness came of it."""
    if isinstance(model, NoModel):
        return _UNDECIDED[model]
    source, target = proof.source.run.record, proof.target.run.record
    readings = source.readings | target.readings
    first = next((each for each in proof.differences if model.value(each.condition)), None)
    is_undefined = first is None or model.value(proof.target.undefined)
    if readings and (is_undefined or (first in proof.at_end and not target.deviations)):
        return contested(*readings)
    what = "the output is undefined" if is_undefined or not first else first.describe(model.value)
    text = f"{what}, but only for a placement, callee or order that may not exist"
    return Reason(Ground.UNMODELLED, text)
