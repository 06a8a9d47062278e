"""One go through the edits of a program, in few rounds."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from foldcheck.findings.features import computing_ops
from foldcheck.findings.needs import Need, program_needs
from foldcheck.ir import Operation, Program, is_constant
from foldcheck.reduce.edits.draft import WHOLE, Edit, edited
from foldcheck.reduce.edits.oddities import oddities

_WIDENING = 3
_PIECES_PER_ALTERNATIVE = 3


class Candidate(NamedTuple):
    """`edits` are those that it has beyond the kept ones."""

    program: Program
    text: str
    edits: list[Edit]


class Sweep:
    """Tries edits singly, and then together all those that kept the fault.

    A slot's alternatives are tried in order, more of them in each round. `refuted` has the edits
    that lost the fault in an earlier sweep of the same ops, and gains those that lose it here.
    """

    def __init__(self, base: Program, edits: Iterable[Edit], refuted: set[Hashable]) -> None:
        self._base, self._allowed, self._refuted = base, _flaws(base), refuted
        self._places = {op: place for place, op in enumerate(computing_ops(base))}
        self._names: dict[Edit, Hashable] = {}
        self._slots: dict[Hashable, deque[Edit]] = {}
        self._share = 1
        self.kept: list[Edit] = []
        self._postponed: list[Edit] = []
        slots: dict[Hashable, list[Edit]] = {}
        for edit in edits:
            slots.setdefault(edit.slot, []).append(edit)
        for slot, alternatives in slots.items():
            lasting = tuple(map(self._lasting, slot)) if isinstance(slot, tuple) else slot
            self._names |= {edit: (lasting, n) for n, edit in enumerate(alternatives)}
            self._slots[slot] = deque(e for e in alternatives if self._names[e] not in refuted)

    def _lasting(self, part: Hashable) -> Hashable:
        """What stands for `part` in the next sweep too, which has a copy of the program."""
        if not isinstance(part, Operation):
            return part
        if is_constant(part):
            return part.name, *part.attributes.values()
        return self._places.get(part, part)

    def _candidate(self, edits: list[Edit]) -> Candidate | None:
        try:
            program = edited(self._base, [*self.kept, *edits])
        except (LookupError, ValueError):
            if len(self.kept) + len(edits) == 1:
                raise
            return None  # One edit took away what another was to change.
        return Candidate(program, str(program), edits) if _flaws(program) <= self._allowed else None

    def unions(self) -> list[Candidate]:
        """The postponed edits together, and shorter runs of them in case they clash."""
        while self._postponed:
            count = len(self._postponed)
            lengths = sorted({count, (count + 1) // 2, 1}, reverse=True)
            if found := [c for n in lengths if (c := self._candidate(self._postponed[:n]))]:
                return found
            self.drop_first_postponed()
        return []

    def singles(self, is_new: Callable[[str], bool], boldness: int) -> Iterator[Candidate]:
        share, self._share = boldness * self._share, _WIDENING * self._share
        for slot, waiting in list(self._slots.items()):
            left = share * (_PIECES_PER_ALTERNATIVE if slot == WHOLE and boldness > 1 else 1)
            while waiting and left:
                candidate = self._candidate([waiting.popleft()])
                if candidate and is_new(candidate.text):
                    left -= 1
                    yield candidate

    def is_open(self, candidate: Candidate) -> bool:
        """Whether no alternative to this single edit has kept the fault."""
        return candidate.edits[0].slot in self._slots

    def keep(self, candidate: Candidate) -> None:
        self.kept += candidate.edits
        self._postponed = [edit for edit in self._postponed if edit not in candidate.edits]
        for edit in candidate.edits:
            self._slots.pop(edit.slot, None)
            if edit.slot == WHOLE:
                self._slots, self._postponed = {}, []

    def postpone(self, candidate: Candidate) -> None:
        """For a single edit that kept the fault, but was tried without the latest kept ones."""
        self._postponed += candidate.edits
        del self._slots[candidate.edits[0].slot]

    def drop_first_postponed(self) -> None:
        """For when even the shortest union has lost the fault."""
        del self._postponed[:1]

    def refute(self, candidate: Candidate) -> None:
        (edit,) = candidate.edits
        if edit.slot != WHOLE:
            self._refuted.add(self._names[edit])


def _flaws(program: Program) -> set[object]:
    """A use-def cycle trips many rules, so a new one would lead from this fault to another."""
    has_blocks = len(program.function.regions[0]) > 1
    return oddities(program) | (
        program_needs(program) & {Need.USE_DEF_CYCLE} if has_blocks else set()
    )
