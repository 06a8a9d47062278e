"""Random multi-result ops with scripted hooks."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from foldcheck.protocol.configurations import (
    MAX_RESULTS,
    MISHAPS,
    REGIONS,
    Entry,
    FoldConfiguration,
    Script,
    Step,
)
from foldcheck.protocol.fold_engine import Form
from foldcheck.strategies.configurations_simpler import with_only_results
from foldcheck.strategies.draws import SeededDraw

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_T = TypeVar("_T")

_CHOICES = 160
_RESULT_COUNTS = (0, 1, 1, 2, 2, 2, 2, 3, 3, 4)
# One more than fits a mask of 8, 32 and 64 bits.
_LARGE_COUNTS = (9, 33, 65, 65)
_MOST_VARIED = 8
_CHAINS = (1, 1, 1, 2, 3, 61, 62, 63, 63, 64, 65, 100)
_ATTRIBUTES = ("1", "1", "2", "3", "4", "text")


def fold_configurations(
    *, max_results: int = 65, entries: Sequence[Entry | str] = tuple(Entry), errors: bool = True
) -> "SearchStrategy[FoldConfiguration]":
    """Ops with up to `max_results` results, to be folded through one of `entries`.

    With `errors`, a few are programmer errors that the engine must report.
    """
    from hypothesis import strategies
    from hypothesis.errors import InvalidArgument

    if not 0 <= max_results <= MAX_RESULTS:
        raise InvalidArgument(f"max_results={max_results} must be from 0 to {MAX_RESULTS}")
    if not entries or not set(entries) <= set(Entry):
        raise InvalidArgument(f"entries={entries!r} must be some of {', '.join(Entry)}")

    # Hypothesis would show the result of a `map` as a call on the bytes that it drew.
    @strategies.composite
    def fold_configurations(draw: strategies.DrawFn) -> FoldConfiguration:
        # One draw for all choices: drawn one by one, they repeat so much that rare rules go unmet.
        size = max_results + _CHOICES
        choices = draw(strategies.binary(min_size=size, max_size=size))
        below = SeededDraw(None, choices[max_results:]).below
        drawn = draw_configuration(below, max_results, list(map(Entry, entries)), errors)
        # A zero among the first bytes takes out a result, and leaves the other choices as they
        # are. That lets Hypothesis shrink the count of results.
        kept = [n for n in range(drawn.results) if choices[n]]
        return drawn if len(kept) == drawn.results else with_only_results(drawn, kept)

    return fold_configurations()


def draw_configuration(
    below: Callable[[int], int],
    max_results: int = 65,
    entries: Sequence[Entry] = tuple(Entry),
    errors: bool = True,
) -> FoldConfiguration:
    """`below(n)` makes each choice. Zero is always the simplest."""
    return _Grammar(below, max_results, errors).configuration(entries)


class _Grammar:
    def __init__(self, below: Callable[[int], int], max_results: int, errors: bool) -> None:
        self.below = below
        self.errs = errors and self.one_in(6)
        wanted = below(_MOST_VARIED + 1) if self.one_in(5) else self.pick(_RESULT_COUNTS)
        if self.one_in(8):
            wanted = self.pick((*_LARGE_COUNTS, max_results))
        self.results = range(min(wanted, max_results))
        # Of many results, only a few are drawn one by one, and the rest are all alike. Otherwise
        # the last one would never be the only one that is kept, replaced or used.
        self.varied: Sequence[int] = self.results
        if len(self.results) > _MOST_VARIED:
            self.varied = sorted({self.pick(self.results), self.results[-1]})
        self.wide = self.subset() if self.one_in(8) else ()
        self.region = self.pick(("ssa", *REGIONS))
        self.operands = tuple([self.operand() for _ in range(below(4))])
        self.rotating = not self.wide and "arg:f32" not in self.operands and self.one_in(6)

    def pick(self, options: Sequence[_T]) -> _T:
        return options[self.below(len(options))]

    def one_in(self, count: int) -> bool:
        return self.below(count) == count - 1

    def subset(self) -> tuple[int, ...]:
        rest = self.varied != self.results and self.below(2)
        return tuple([n for n in self.results if (self.below(2) if n in self.varied else rest)])

    def configuration(self, entries: Sequence[Entry]) -> FoldConfiguration:
        entry, single = self.pick(entries), len(self.results) == 1
        one_result = single and self.one_in(2)
        no_dialect = self.one_in(25)
        shared = [Form.VECTOR, Form.RESULTS]
        trait_count = 0 if self.rotating else self.pick((0, 0, 1, 1, 2, 3))
        has_fallback = not no_dialect and self.one_in(2)
        mishaps = MISHAPS if self.errs else ("refuse",)
        refused = [text for text in ("text", "1" if self.errs else "3") if self.one_in(2)]
        return FoldConfiguration(
            results=len(self.results),
            wide=self.wide,
            used=self.subset(),
            operands=self.operands,
            region=self.region,
            constant=single and self.one_in(8),
            one_result=one_result,
            folds=tuple(map(self.script, self.fold_forms(one_result))),
            traits=tuple(
                self.script(self.pick(shared + [Form.SINGLE] * single)) for _ in range(trait_count)
            ),
            fallback=self.script(self.pick(shared)) if has_fallback else None,
            materializer=tuple([(text, self.pick(mishaps)) for text in refused]),
            no_dialect=no_dialect,
            entry=entry,
            prefilled=self.errs and entry is Entry.LEGACY_TRY_FOLD and self.one_in(4),
        )

    def fold_forms(self, one_result: bool) -> list[Form]:
        if self.errs and self.one_in(2 if one_result else 6):
            return [form for form in Form if self.below(2)]
        usual = [Form.SINGLE if one_result else Form.RESULTS]
        both = [Form.SINGLE, Form.VECTOR] if one_result else [Form.RESULTS, Form.SINGLE]
        return self.pick([usual, usual, usual, usual, [Form.VECTOR], [], both])

    def operand(self) -> str:
        kinds = ["arg", "const:0", "const:3", "const:7", *["arg:f32"] * self.errs]
        if self.region != "ssa" and self.results and self.one_in(2):
            return f"result:{self.pick(self.varied)}"
        return self.pick(kinds)

    def script(self, form: Form) -> Script:
        steps = []
        if self.one_in(3):
            rotates = self.rotating and self.one_in(2)
            steps.append(Step(in_place=True, times=self.pick(_CHAINS), rotates=rotates))
        steps += [self.step(form) for _ in range(self.pick((0, 1, 1, 1, 2)))]
        return Script(form, tuple(steps))

    def step(self, form: Form) -> Step:
        times = self.pick((1, 1, 1, 1, 2, 100))
        count = 1 if form is Form.SINGLE else len(self.results)
        if self.errs and form is not Form.SINGLE and self.one_in(4):
            count = self.below(count + 2)
        if not count or self.one_in(8):
            return Step(in_place=self.one_in(2), times=times)
        kinds = self.pick(
            [
                ["attr"],
                ["attr", "operand"],
                ["attr", "keep"],
                ["attr", "keep", "own", "result", "operand", "operand_attr"],
                ["attr", "keep", "result"],
                ["keep", "own"],
                ["operand", "result"],
            ]
        )
        alike = set(self.results).difference(self.varied) if form is not Form.SINGLE else ()
        null = "result:{}" if form is Form.VECTOR else "keep"
        filler = self.pick(("attr:1", null)) if alike else ""
        slots = tuple(
            filler.format(n) if n in alike else self.slot(form, n, self.pick(kinds))
            for n in range(count)
        )
        in_place = form is Form.RESULTS and self.one_in(3)
        return Step(slots, in_place, times, fails=form is Form.VECTOR and self.one_in(10))

    def slot(self, form: Form, position: int, kind: str) -> str:
        """Where `kind` has nothing to offer that is free of error, an attribute stands in."""
        may_be_null = form is not Form.VECTOR or self.errs
        options = []
        if kind == "keep" and may_be_null:
            options = ["keep"]
        elif kind in ("keep", "own") and position in self.results:
            options = [f"result:{position}"]
        elif kind == "result":
            options = [f"result:{n}" for n in self.varied if self.fits(f"result:{n}", position)]
        elif kind == "operand":
            places = [n for n, text in enumerate(self.operands) if self.fits(text, position)]
            options = [f"operand:{n}" for n in places]
        elif kind == "operand_attr" and may_be_null:
            options = [f"operand_attr:{n}" for n in range(len(self.operands))]
        return self.pick(options) if options else f"attr:{self.pick(_ATTRIBUTES)}"

    def fits(self, value: str, position: int) -> bool:
        is_wide = value.startswith("result") and int(value[7:]) in self.wide
        return self.errs or is_wide == (position in self.wide)
