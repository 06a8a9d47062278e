"""Judges a pair of functions: by its parts, by its terms and by real runs, the cheapest first."""

import sys
from functools import cached_property
from typing import TYPE_CHECKING

from foldcheck.dialects.builtin.returns import with_declared_results
from foldcheck.dialects.spirv.preparing import prepared
from foldcheck.errors import Unsupported
from foldcheck.ir import INDEX, Program
from foldcheck.ir.modules import index_width, require_a_clear_layout, stated_index_width
from foldcheck.ir.operations import defined_values
from foldcheck.ir.single_ops import Subject, as_program
from foldcheck.ir.symbols import is_declaration
from foldcheck.limits import MAX_RECURSION, MAX_SECONDS
from foldcheck.oracles.kernel.verdict import proved_if_unchanged, unchanged
from foldcheck.oracles.local.proof import LocalProof, is_flat, is_large
from foldcheck.oracles.local.regions import depth_of_loops
from foldcheck.oracles.scenarios import Scenarios, decider_for, is_settled
from foldcheck.reasons import Assumption, Ground, Reading
from foldcheck.semantics.custom_dialects import dialects_of, lacks_poison
from foldcheck.semantics.deadline import seconds_left, within
from foldcheck.semantics.scenario import QUICK as QUICK
from foldcheck.semantics.scenario import THOROUGH as THOROUGH
from foldcheck.semantics.scenario import Options as Options
from foldcheck.verdicts import Asked, Judgement, Verdict, unsupported

if TYPE_CHECKING:
    from foldcheck.oracles.refute.testing import Tester

_DEFAULTS = Options()
_GLANCE = 50_000
"""The effort for a query about loops, before real runs have been tried."""
_WORK = {True: 5e9, False: 50e6}
"""For the real runs of a user's own function, and of a generated one."""
_SECONDS = MAX_SECONDS - 1
"""A query that has begun gets a little longer."""
_TIME_FOR_A_GLANCE, _TIME_FOR_PARTS = 1 / 6, 5 / 9
_TIME_KEPT = 1 / 3
"""Shares of a pair's time. The last is for earning a `tested`, when all else has failed."""


def judge(before: Subject, after: Subject, options: Options = _DEFAULTS) -> Judgement:
    """Whether `after` does only what `before` may do, for all arguments."""
    before, after = as_program(before), as_program(after)
    if judgement := unchanged(before, after):
        return judgement
    try:
        require_a_clear_layout(before.function)
    except Unsupported as unclear:
        return unsupported(unclear)
    dialects = dialects_of(before.function.walk())
    if any(map(lacks_poison, dialects)) or ("spirv" in dialects and _is_all_spirv(before)):
        options = options._replace(assumptions=options.assumptions | {Assumption.NO_POISON})
    elif "spirv" in dialects:
        options = options._replace(readings=options.readings | {Reading.SPIRV_ARGUMENTS})
    if before.symbols or after.symbols or "spirv" in dialects + dialects_of(after.function.walk()):
        before, after = prepared(before), prepared(after)
    before, after = with_declared_results(before), with_declared_results(after)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, MAX_RECURSION))
    try:
        with within(_SECONDS):
            if _is_converted(before, after):
                found = _converted(before, after, options)
            else:
                found = _at_each_width(before, after, options, "index" in dialects)
    finally:
        sys.setrecursionlimit(limit)
    if found.verdict is Verdict.WRONG:
        return found._replace(asked=Asked(options.effort, options.index_width, options.assumptions))
    return found


def _is_all_spirv(program: Program) -> bool:
    """Whether no op of a dialect that has poison does more than pass a value on."""
    return all(
        op.dialect in ("spirv", "func", "builtin") or not op.operands for op in program.walk()
    )


def _at_each_width(before: Program, after: Program, options: Options, has_index: bool) -> Judgement:
    own = index_width(before.function)
    first = _Pair(before, after, options, own).judge()
    may_be_lowered = first.verdict is not Verdict.PROVED and _has_new_dialects(before, after)
    if may_be_lowered and (lowered := _lowered_width(before, after, own)) != own:
        found = _unless_stated(_Pair(before, after, options, lowered).judge(), before, lowered)
        # It was not proved at the input's own width, so say on what the proof rests.
        is_bare = found.verdict is Verdict.PROVED and not found.reason
        return found._replace(reason=f"with an index of {lowered} bits") if is_bare else found
    is_portable = has_index and own == INDEX.width and _is_index_dialect(before, after)
    width = options.index_width or (32 if is_portable else own)
    if width == own or first.verdict.is_finding or first.verdict is Verdict.UNSUPPORTED:
        return first
    second = _Pair(before, after, options, width).judge()
    return first if second.verdict is Verdict.PROVED else second


def _lowered_width(before: Program, after: Program, own: int) -> int:
    from foldcheck.dialects.builtin.boundaries import lowered_index_width

    has_index = any(
        value.type.element is INDEX for top in before.tops for value in defined_values(top)
    )
    return lowered_index_width(before, after, own) if has_index else own


def _unless_stated(found: Judgement, before: Program, width: int) -> Judgement:
    """A proof at the width that a lowering chose says nothing of one that the module states."""
    stated = stated_index_width(before.function)
    if found.verdict is not Verdict.PROVED or stated in (None, width):
        return found
    text = f"the output holds index in {width} bits, and the data layout states {stated}"
    return unsupported(Unsupported(text))._replace(ground=Ground.SIGNATURE)


def _is_converted(before: Program, after: Program) -> bool:
    """Whether it has got another signature, or it or a callee is another kind of function."""
    if before.function.name != after.function.name or before.type is not after.type:
        return True
    return any(
        old.name == "func.func" != after.symbols.get(name, old).name and is_declaration(old)
        for name, old in before.symbols.items()
    )


def _converted(before: Program, after: Program, options: Options) -> Judgement:
    own = index_width(before.function)
    first, width = _with_old_signature(before, after, options, own)
    if first.verdict is Verdict.PROVED or width != own:
        return first
    # A signature that has no `index` does not tell how wide the body's has become.
    lowered = _lowered_width(before, after, own)
    return first if lowered == own else _with_old_signature(before, after, options, lowered)[0]


def _with_old_signature(
    before: Program, after: Program, options: Options, width: int
) -> tuple[Judgement, int]:
    """With the width of `index` that was used, which is `width` if the signature allows."""
    from foldcheck.dialects.builtin.boundaries import restored

    try:
        after, width, related = restored(before, after, width)
    except Unsupported as missing:
        return unsupported(missing)._replace(ground=Ground.SIGNATURE), width
    found = proved_if_unchanged(
        unchanged(before, after) or _Pair(before, after, options, width).judge()
    )
    found = _unless_stated(found, before, width)
    if related and found.verdict is Verdict.PROVED and not found.reason:
        found = found._replace(reason=f"with {related}")
    return found, width


def _has_new_dialects(before: Program, after: Program) -> bool:
    old, new = ({op.dialect for op in side.function.walk()} for side in (before, after))
    return not new <= old | {"arith", "ub"}


def _is_index_dialect(before: Program, after: Program) -> bool:
    """Whether all that it computes is of the dialect whose folders promise both widths."""
    found = False
    for op in before.function.walk():
        if op.dialect == "index":
            found = True
        elif op.operands and op is not before.entry.operations[-1]:
            return False
    # A lowering picks one width.
    return found and not _has_new_dialects(before, after)


def _has_loops(program: Program) -> bool:
    return not is_flat(program) and any(map(depth_of_loops, program.tops))


class _Pair:
    def __init__(self, before: Program, after: Program, options: Options, width: int) -> None:
        self.sides, self.options, self.width = (before, after), options, width
        self.is_thorough = options.effort > QUICK
        self.terms = Scenarios(before, after, options, width)
        self.seconds = seconds_left()

    @cached_property
    def tester(self) -> "Tester":
        from foldcheck.oracles.refute.testing import Tester

        decider = decider_for(min(self.options.effort, _GLANCE))
        return Tester(self.sides, self.options, self.width, _WORK[self.is_thorough], decider)

    def judge(self) -> Judgement:
        if self.is_thorough:
            return self._thoroughly() or self.tester.verdict(self.terms.best, self.terms.evidence)
        # A search has other pairs to try, so it runs only one that would else count as tested.
        best = self.terms.judge(self.options.effort, unrolls=True)
        is_tested = best.verdict is Verdict.TESTED
        return self.tester.verdict(best, self.terms.evidence) if is_tested else best

    def _thoroughly(self) -> Judgement | None:
        """`proved`, a finding, or else `None`.

        The terms of a loop or a large function seldom give way to more effort, and real runs mostly
        show what is wrong with one. So those come first.
        """
        terms, effort = self.terms, self.options.effort
        if (is_big := is_large(self.sides[0], self.options)) and (proof := self._by_parts()):
            return proof
        if runs_first := is_big or any(map(_has_loops, self.sides)):
            with within(_TIME_FOR_A_GLANCE * self.seconds):
                if is_settled(terms.judge(min(effort, _GLANCE), unrolls=False)):
                    return terms.best
            if found := (None if is_big else self._by_parts()) or self.tester.search():
                return found
        with within(self._spare_seconds):
            if is_settled(terms.judge(effort, unrolls=True)):
                return terms.best
        return None if runs_first else self._by_parts() or self.tester.search()

    @property
    def _spare_seconds(self) -> float:
        return seconds_left() - _TIME_KEPT * self.seconds

    def _by_parts(self) -> Judgement | None:
        with within(min(_TIME_FOR_PARTS * self.seconds, self._spare_seconds)):
            decider = decider_for(self.options.effort)
            return LocalProof(*self.sides, self.options, self.width, decider).judge()
