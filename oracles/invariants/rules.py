"""One invariant for each rule of the fold protocol that a scripted op can show.

Each says when the rule is broken, given that the engine has passed the controls. Those of one
entry point are asked in order, so that a narrow rule speaks before a wide one.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from foldcheck.oracles.invariants.requirements import Reply, Requirements, chained
from foldcheck.protocol.configurations import Entry
from foldcheck.protocol.fold_engine import Form
from foldcheck.protocol.observations import Observation, Outcome


class Evidence:
    """What was required and what was seen, with the questions that the invariants ask of them."""

    def __init__(self, required: Requirements, seen: Observation) -> None:
        self.required = required
        self.configuration = required.configuration
        self.want = required.observation
        self.seen = seen
        self.outcome = seen.outcome or Outcome()
        self.replies = required.dispatches[-1].replies if required.dispatches else []

    def differs(self, *fields: str) -> bool:
        return any(getattr(self.want, name) != getattr(self.seen, name) for name in fields)

    def replied(self, test: Callable[[Reply], object]) -> bool:
        return any(map(test, self.replies))

    def calls_differ(self, prefix: str) -> bool:
        want, seen = ([c for c in o.calls if c.startswith(prefix)] for o in (self.want, self.seen))
        return want != seen

    def called_before(self, prefix: str, others: tuple[str, ...]) -> bool:
        calls = self.seen.calls
        return any(a.startswith(prefix) and b.startswith(others) for a, b in pairwise(calls))

    def values_differ(self, prefix: str) -> bool:
        """At a result whose slot starts like this."""
        slots = self.required.folded.slots or ("keep",) * self.configuration.results
        entries = zip(slots, self.want.values, self.seen.values, strict=False)
        return any(slot.startswith(prefix) and want != seen for slot, want, seen in entries)

    @property
    def disputed_error(self) -> str | None:
        """An error that only one side raised, at a point that the other side reached too."""
        raised, other = (self.want, self.seen) if self.want.error else (self.seen, self.want)
        path, other_path = raised.calls + raised.requests, other.calls + other.requests
        return raised.error if other_path[: len(path)] == path else None

    @property
    def extra_dispatches(self) -> int:
        first = self.want.calls[:1]
        return self.seen.calls.count(*first) - self.want.calls.count(*first) if first else 0

    @property
    def bit_differs(self) -> bool:
        return self.outcome.in_place != self.required.folded.in_place

    @property
    def slots_differ(self) -> bool:
        return self.outcome.slots != self.required.folded.slots

    @property
    def loses_slots(self) -> bool:
        return self.slots_differ and not self.outcome.slots

    @property
    def dropped(self) -> bool:
        return self.replied(lambda reply: reply.outcome != reply.normalized)

    @property
    def gave_own_result(self) -> bool:
        return self.replied(lambda r: any(s == f"result:{n}" for n, s in enumerate(r.raw)))

    @property
    def uses_itself(self) -> bool:
        return any(operand.startswith("result") for operand in self.configuration.operands)

    @property
    def lone_hook(self) -> str:
        """The name of the op's hook, if it has just one."""
        return self.replies[0].hook if self.replies and len(self.configuration.scripts) == 1 else ""


class Invariant(NamedTuple):
    """`entries` are the calls that check the rule. Those in `also` can break a part of it."""

    rule: str
    entries: tuple[Entry, ...]
    is_broken: Callable[[Evidence], object]
    also: tuple[Entry, ...] = ()


def _group(*entries: Entry, rules: dict[str, Callable[[Evidence], object]]) -> list[Invariant]:
    return [Invariant(rule, entries, test) for rule, test in rules.items()]


def _error(rule: str, *entries: Entry) -> Invariant:
    """The error is raised when it is due, and only then."""
    return Invariant(rule, entries or tuple(Entry), lambda e: e.disputed_error == rule)


def _has_foreign_attribute(e: Evidence) -> bool:
    slots = [(n, slot) for reply in e.replies for n, slot in enumerate(reply.raw)]
    return any(
        s[:5] == "attr:" and (s[5:].isalpha() or n in e.configuration.wide) for n, s in slots
    )


_MATERIALIZE = (Entry.MATERIALIZE, Entry.MATERIALIZE_LIVE_ONLY)

_ERRORS = [
    Invariant(
        "normalize-attribute-unchecked",
        (Entry.FOLD,),
        lambda e: (
            e.disputed_error
            in ("error-value-type", "error-constant-type", "normalize-attribute-unchecked")
            and not e.want.error
            and _has_foreign_attribute(e)
        ),
    ),
    _error("form-results-excludes-vector"),
    _error("form-results-excludes-one-result"),
    _error("form-single-needs-one-result"),
    _error("error-slot-count"),
    _error("error-value-type"),
    _error("error-legacy-null"),
    _error("error-not-a-constant", *_MATERIALIZE, Entry.LEGACY_TRY_FOLD),
    _error("error-constant-type", *_MATERIALIZE, Entry.LEGACY_TRY_FOLD),
    _error("error-results-not-empty", Entry.LEGACY_TRY_FOLD),
]

_CONSTANT = Invariant(
    "tryfold-skips-constant", (Entry.TRY_FOLD,), lambda e: e.configuration.constant, (Entry.FOLD,)
)

_ORDER = _group(
    Entry.FOLD,
    rules={
        "result-failure-is-pure": lambda e: (
            e.differs("intact", "inserted") and e.required.folded == Outcome()
        ),
        "result-in-place-is-local": lambda e: e.differs("intact", "inserted"),
        "order-unregistered-fails": lambda e: not e.configuration.scripts,
        "form-selection": lambda e: len(e.configuration.folds) > 1 and e.calls_differ("fold"),
        "order-one-call-each": lambda e: len(set(e.seen.calls)) < len(e.seen.calls),
        "order-constant-operands": lambda e: e.differs("constants") and not e.differs("calls"),
        "drop-then-continue": lambda e: e.dropped and len(e.seen.calls) < len(e.want.calls),
        "order-replacement-skips-traits": lambda e: (
            e.calls_differ("trait") and "trait:0" not in e.want.calls
        ),
        "order-traits-after-no-replacement": lambda e: (
            (e.calls_differ("trait") and not any(c.startswith("trait") for c in e.seen.calls))
            or e.called_before("trait", ("fold",))
        ),
        "order-first-trait-wins": lambda e: (
            e.calls_differ("trait")
            or (not e.lone_hook and e.slots_differ and not e.differs("calls"))
        ),
        "order-fallback-only-on-failure": lambda e: (
            e.calls_differ("fallback") or e.called_before("fallback", ("fold", "trait"))
        ),
        "order-merge-in-place": lambda e: not e.lone_hook and e.bit_differs,
    },
)

_ONE_HOOK = _group(
    Entry.FOLD,
    rules={
        "region-self-use-is-legal": lambda e: e.uses_itself,
        "result-zero-results": lambda e: e.configuration.results == 0,
        "legacy-single-mapping": lambda e: e.replied(lambda r: r.form is Form.SINGLE),
        "drop-only-results-form": lambda e: e.loses_slots and chained(e.required.folded.slots),
        "normalize-every-hook": lambda e: (
            not e.lone_hook.startswith("fold") and e.replied(lambda r: r.raw != r.normalized.slots)
        ),
        "drop-any-region": lambda e: e.dropped and e.configuration.region != "graph",
        "drop-names-replaced": lambda e: e.dropped and chained(e.outcome.slots),
        "drop-is-total": lambda e: e.dropped and e.slots_differ,
        "drop-keeps-in-place": lambda e: e.dropped and e.bit_differs,
        "drop-after-normalize": lambda e: (
            e.lone_hook == "fold:results" and e.gave_own_result and e.loses_slots
        ),
        "normalize-all-keep-collapses": lambda e: set(e.outcome.slots) == {"keep"},
        "normalize-self-is-keep": lambda e: e.gave_own_result,
        "drop-spares-kept-target": lambda e: (
            e.loses_slots and any(slot.startswith("result") for slot in e.required.folded.slots)
        ),
        "legacy-vector-mapping": lambda e: e.replied(lambda r: r.form is Form.VECTOR),
        "normalize-idempotent": lambda e: (
            e.bit_differs and e.replied(lambda r: r.raw and not r.normalized.slots)
        ),
        "result-bit-independent": lambda e: e.bit_differs,
        "result-partial": lambda e: e.loses_slots and "keep" in e.required.folded.slots,
        "result-slot-kinds": lambda e: True,
    },
)

_TRY_FOLD = _group(
    Entry.TRY_FOLD,
    rules={
        "tryfold-creates-nothing": lambda e: e.differs("requests", "inserted", "intact"),
        "region-self-fold-terminates": lambda e: (
            e.uses_itself and e.required.hits_bound and e.extra_dispatches > 0
        ),
        "tryfold-stops-on-replacement": lambda e: (
            e.required.folded.slots and e.extra_dispatches > 0
        ),
        "tryfold-bound-discards-replacement": lambda e: (
            e.required.hits_bound and e.outcome.slots and not e.extra_dispatches
        ),
        "tryfold-bound-keeps-changes": lambda e: (
            e.required.hits_bound and e.differs("changes") and not e.extra_dispatches
        ),
        "tryfold-bound": lambda e: (
            e.required.hits_bound
            or (e.extra_dispatches < 0 and len(e.required.dispatches) + e.extra_dispatches > 1)
        ),
        "tryfold-accumulates-in-place": lambda e: (
            e.outcome.slots and e.bit_differs and not e.slots_differ
        ),
        "tryfold-late-failure-is-in-place": lambda e: (
            not e.required.folded.slots and e.bit_differs and not e.differs("calls")
        ),
        "tryfold-repeats-in-place": lambda e: True,
    },
)

_MATERIALIZATION = _group(
    *_MATERIALIZE,
    rules={
        "materialize-live-only": lambda e: (
            e.configuration.entry is Entry.MATERIALIZE_LIVE_ONLY or e.required.replaces_dead_result
        ),
        "materialize-leaves-op": lambda e: e.differs("intact"),
        "materialize-needs-dialect": lambda e: e.configuration.no_dialect and e.differs("ok"),
        "materialize-atomic": lambda e: (
            not e.want.ok and e.differs("ok", "values", "requests", "inserted", "changes")
        ),
        "materialize-cleanup": lambda e: e.differs("destroyed"),
        "materialize-one-per-result": lambda e: (
            e.differs("ok") or len(e.seen.values) != len(e.want.values) or e.values_differ("keep")
        ),
        "materialize-value": lambda e: e.values_differ("result") or e.values_differ("operand"),
        "materialize-no-sharing": lambda e: len(e.seen.requests) < len(e.want.requests),
        "materialize-insert-order": lambda e: (
            sorted(e.seen.requests) == sorted(e.want.requests) and e.differs("requests", "inserted")
        ),
        "materialize-attribute": lambda e: True,
    },
)

_LEGACY = _group(Entry.LEGACY_FOLD, rules={"legacy-fold-view": lambda e: True}) + _group(
    Entry.LEGACY_TRY_FOLD,
    rules={
        "legacy-tryfold-constants-list": lambda e: e.seen._replace(listed=e.want.listed) == e.want,
        "legacy-tryfold-passthrough": lambda e: not e.required.folded.slots,
        "legacy-tryfold-partial": lambda e: not e.required.folded.is_full,
        "legacy-tryfold-materialize-failure": lambda e: not e.want.ok,
        "legacy-tryfold-full": lambda e: True,
    },
)

INVARIANTS = {
    invariant.rule: invariant
    for invariant in (
        *_ERRORS,
        _CONSTANT,
        *_ORDER,
        *_ONE_HOOK,
        *_TRY_FOLD,
        *_MATERIALIZATION,
        *_LEGACY,
    )
}
