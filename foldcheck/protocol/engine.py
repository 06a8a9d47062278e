"""What foldcheck asks of an engine that folds whole programs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.ir import Operation, Program, Type
from foldcheck.reasons import Reading
from foldcheck.verdicts import Verdict


class Failure(NamedTuple):
    """The engine gave no usable program: `crash`, `hang`, `invalid`, `violation` or `rejected`.

    `key` tells one fault from another of the same verdict, such as the frame that crashed. It
    holds nothing that varies with the input. `output` is what the engine made, if it shows it.
    """

    verdict: Verdict
    reason: str
    key: str = ""
    rule: str | None = None
    output: str | None = None
    blocker: str | None = None
    """For `unsupported`, the cause without the types and names that `reason` has."""


class AsRead(Program):
    """An answer that differs from the input only by what the engine's parser made of it."""

    __slots__ = ()


class Engine(ABC):
    """An engine with its pipeline. Programs go in and come out in the spelling of MLIR 22."""

    name: str
    version: str
    pipeline: str

    readings: frozenset[Reading] = frozenset()
    """Readings of contested cases that only this engine's release is granted."""
    has_properties = False
    """Whether it prints an op's own attributes apart from the discardable ones."""

    @abstractmethod
    def fold(self, programs: Sequence[Program]) -> list[Program | Failure]:
        """One answer for each program, in order. Names may repeat; the inputs are not changed."""

    def fold_suspects(
        self, programs: Sequence[Program], likely: Sequence[Verdict]
    ) -> list[Program | Failure]:
        """As `fold`, given a guess at each verdict. A likely hang may get far less time."""
        return self.fold(programs)

    @abstractmethod
    def known_ops(self, names: Sequence[str]) -> set[str]:
        """Those of `names` that the engine has registered."""

    def are_pure(self, ops: Sequence[Operation]) -> list[bool]:
        """Whether the engine takes each op to have no effect on memory or on anything else."""
        return [False] * len(ops)

    def accepts_attribute(self, op: str, attribute: str) -> bool:
        """Whether a generated `op` may carry this optional attribute."""
        return True

    def accepts_type(self, type: Type) -> bool:
        """Whether a generated program may use this element type."""
        return True

    def source(self, program: Program) -> str:
        """The generic form as this engine reads it."""
        return str(program)

    def show(self, programs: Sequence[Program]) -> list[str | None]:
        """Each program in the engine's own short syntax, where it has one."""
        return [None] * len(programs)
