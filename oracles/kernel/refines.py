"""When the behaviour of a target fails to refine that of its source.

The target must have each event that the source has before it becomes undefined, on operands and
memory that refine the source's. Unless the source is then undefined or diverges, the target must
be defined, have no further event, and end as the source does.
"""

from collections.abc import Iterator
from functools import cached_property

from foldcheck.ir.aggregates import leaf_types
from foldcheck.oracles.kernel.differences import Difference, Moment
from foldcheck.oracles.kernel.memory import compare_at_return, compare_data, compare_public
from foldcheck.reasons import Ground, Reading, Reason, contested
from foldcheck.semantics.behaviour import Behaviour
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.threads import Access
from foldcheck.semantics.trace import Event
from foldcheck.semantics.undef import redrawn
from foldcheck.terms import FALSE, TRUE, Lane, Term, all_of, any_of
from foldcheck.terms.aggregates import leaves
from foldcheck.terms.data import ValueOf
from foldcheck.terms.logic import unless

_NEWLY_PARALLEL = Reason(Ground.UNMODELLED, "events that the input orders may come in any order")
_GOES_ON = Reason(Ground.UNMODELLED, "the input ends at an op after which the output returns")
_MAY_RACE = Reason(
    Ground.UNMODELLED, "only the output makes an access that may race, or break an attribute"
)


class Refinement:
    """`fails` holds where a difference shows. A proof also needs each of `doubts` to be impossible.

    One accepted reading has every call return, so that undefined behaviour excuses all of a run.
    `fails` takes that one, and what only an earlier event would show is a doubt.
    """

    def __init__(self, source: Behaviour, target: Behaviour) -> None:
        self.source, self.target = source, target
        self.at_events: list[Difference] = []
        self.doubts: dict[Reason, Term] = {}
        self.in_step = TRUE
        """When all blocks that were handed out correspond. Where not, a doubt says so."""
        if source.events or target.events:
            self._compare_traces()
        ending = Moment(source, target)
        compare_at_return(ending, source.returns & target.returns)
        if source.run.stance.is_lenient and target.run.record.has_undef:
            _use_results_again(ending, source.returns & target.returns)
        ending.differ(source.returns & ~target.returns, "the output does not return")
        if source.events:
            ending.doubt(self._goes_on_past_the_end, _GOES_ON)
        if target.events:
            extra = source.run.trace.count.ult(target.run.trace.count) & ~source.run.trace.skipped
            ending.differ(extra & self._is_complete, self._first_unmatched)
        self.at_end = ending.differences
        for reason, condition in ending.doubts:
            self._doubt(reason, condition, source.undefined)
        if target.hazards or target.run.record.concurrent:
            self._compare_hazards()

    @property
    def differences(self) -> list[Difference]:
        return [*self.at_end, *self.at_events]

    @property
    def fails(self) -> Term:
        return self.failing(self.at_events, self.at_end)

    def failing(self, at_events: list[Difference], at_end: list[Difference]) -> Term:
        source, target = self.source, self.target
        ends_otherwise = unless(any_of([d.condition for d in at_end]), target.not_followed)
        excuse = source.undefined | source.not_followed
        ending = unless(target.undefined | ends_otherwise, excuse | source.diverges)
        seen = unless(any_of([d.condition for d in at_events]), excuse)
        return seen | (ending & self.in_step)

    def _doubt(self, reason: Reason, condition: Term, excuse: Term) -> None:
        if (left := unless(condition, excuse)) is not FALSE:
            self.doubts[reason] = self.doubts.get(reason, FALSE) | left

    def _compare_traces(self) -> None:
        source, target = self.source, self.target
        for old, excuse, partners in self._pairs():
            is_exact = old.label.is_checkpoint or old.label.resumes or self._foresees
            moment = Moment(source, target, f" at {old.label.name}", is_exact=is_exact)
            early = []
            if old.threads and source.run.stance.is_lenient:
                moment.differ(self._is_missing(old), "the output lacks one of the events")
                partners = []
            for new, when in partners:
                _compare_events(moment, old, new, when)
                if not old.label.is_checkpoint:
                    early.append(when & unless(new.undefined, excuse))
            if not any(when is old.guard for _, when in partners):
                early.append(old.guard & target.run.trace.count.ule(old.number))
            found = [d._replace(condition=d.condition & self.in_step) for d in moment.differences]
            self.at_events += found
            if excuse is not source.undefined or source.diverges is not FALSE:
                early += [difference.condition for difference in found]
            if source.undefined | source.diverges is not FALSE:
                self._doubt(contested(Reading.CALL_RETURNS), any_of(early), excuse)
            for reason, condition in moment.doubts:
                self._doubt(reason, condition, excuse)
            self.in_step &= ~moment.out_of_step
        fewer = target.run.trace.count.ult(source.run.trace.count) & ~target.not_followed
        missing = fewer & self._is_complete & self.in_step
        self.at_events.append(Difference(missing, self._first_unmatched))

    def _pairs(self) -> Iterator[tuple[Event, Term, list[tuple[Event, Term]]]]:
        """Each event of the source, what excuses it, and those that may have its number, and when.

        Nobody sees a checkpoint, so what the source does before its next real event excuses one.
        """
        excuses, excuse = [], self.source.undefined
        for event in reversed(self.source.events):
            is_passed = event.label.is_checkpoint or event.label.surely_returns
            is_unseen = is_passed and not self._foresees
            excuse = excuse if is_unseen else event.undefined
            excuses.append(excuse)
        twins = {(event.guard, event.number): event for event in self.target.events}
        paired = {(event.guard, event.number) for event in self.source.events}
        others = [event for key, event in twins.items() if key not in paired]
        for old in self.source.events:
            if twin := twins.get((old.guard, old.number)):
                yield old, excuses.pop(), [(twin, old.guard)]
                continue
            self.source.run.spend(len(others) // 8)
            partners = [
                (new, old.guard & new.guard & old.number.eq(new.number))
                for new in others
                if old.least <= new.number.maximum and new.least <= old.number.maximum
            ]
            yield old, excuses.pop(), [pair for pair in partners if pair[1] is not FALSE]

    @property
    def _goes_on_past_the_end(self) -> Term:
        """When the source has stopped at an event, and the target comes back from the same one."""
        source = self.source
        return unless(self.target.returns, source.returns | source.diverges | source.not_followed)

    @property
    def _foresees(self) -> bool:
        """Whether the source makes its choices knowing what each event will give back.

        It could hand over one value where another comes back, and be undefined as in no real run.
        So it must hand over the target's very bits, whatever it does afterwards.
        """
        stance = self.source.run.stance
        return not (stance.shares_choices or stance.is_lenient)

    @cached_property
    def _is_complete(self) -> Term:
        """When the events can be counted. For a witness, any iteration may be the last."""
        source = self.source
        is_free = source.run.stance.is_lenient and any(event.threads for event in source.events)
        return source.returns | self.target.returns if is_free else TRUE

    def _is_missing(self, old: Event) -> Term:
        """For a witness, an event of a parallel loop may come at any time. Its scalars tell it."""
        run, missing = self.source.run, [old.guard, self._is_complete, ~self.target.not_followed]
        run.spend(len(self.target.events) // 8)
        for new in self.target.events:
            if new.label == old.label:
                pairs = zip(old.operands, new.operands, strict=True)
                differ = [a.mismatch(b, run.contested) for a, b in pairs if isinstance(a, Lane)]
                missing.append(any_of([~new.guard, *differ]))
        return all_of(missing)

    def _first_unmatched(self, value_of: ValueOf) -> str:
        old, new = (value_of(side.run.trace.count) for side in (self.source, self.target))
        name, side = ("input", self.source) if old > new else ("output", self.target)
        happened = [event for event in side.events if value_of(event.guard)]
        shared = min(old, new)
        return f"only the {name} has {happened[shared].label.name}, as event {shared + 1}"

    def _compare_hazards(self) -> None:
        """What may be undefined in the target alone, given what the source too has done by then."""
        source, target = self.source, self.target
        real = [event for event in source.events if not event.label.is_checkpoint]
        excuse = real[0].undefined if real else source.undefined
        for (reading, epoch), hazard in target.hazards.items():
            source.run.spend(len(source.hazards) // 8)
            earlier = [
                own & then.ule(epoch)
                for (other, then), own in source.hazards.items()
                if other is reading
            ]
            self._doubt(contested(reading), hazard, any_of([excuse, *earlier]))
        made: dict[object, list[Access]] = {}
        for thread, access in source.run.record.concurrent:
            made.setdefault(thread.identity, []).append(access)
        for thread, access in target.run.record.concurrent:
            if access not in (others := made.get(thread.identity, [])):
                source.run.spend(len(others) // 8)
                covered = any_of([_covers(other, access) for other in others])
                self._doubt(_MAY_RACE, access.guard & ~covered, excuse)


def _use_results_again(moment: Moment, when: Term) -> None:
    """It takes two uses to tell undef from a value that the source was free to choose."""
    sides = moment.source, moment.target
    types = moment.source.run.program.type.results
    for number, type in enumerate(types):
        old, new = (leaves([redrawn(x.run, x.results[number])]) for x in sides)
        for row in zip(leaf_types([type]), old, new, strict=True):
            if not isinstance(row[1], MemRef):
                moment.compare(f"a second use of result {number}", *row, when)


def _compare_events(moment: Moment, old: Event, new: Event, when: Term) -> None:
    name = old.label.name
    if old.label != new.label:
        other = "another form of it" if new.label.name == name else new.label.name
        moment.differ(when, lambda _: f"where the input has {name}, the output has {other}")
        return
    labels = [f"operand {place} of {name}" for place in range(len(old.operands))]
    sides = (old.operands, old.memory), (new.operands, new.memory)
    compare_data(moment, labels, old.label.operand_types, *sides, when)
    if old.memory and new.memory:
        compare_public(moment, old.memory, new.memory, when)
    # The source can follow any schedule of the target only if it leaves the same events unordered.
    free = {thread.identity for thread in old.threads}
    if any(thread.fork.has_several and thread.identity not in free for thread in new.threads):
        moment.doubt(when, _NEWLY_PARALLEL)


def _covers(old: Access, new: Access) -> Term:
    """When whatever races with `new` races with `old`."""
    if old.use is not new.use:
        return FALSE
    start = new.address - old.address
    holds = old.block.eq(new.block) & start.ule(old.size) & new.size.ule(old.size - start)
    return old.guard & holds & old.epoch.eq(new.epoch)
