"""What foldcheck asks of an engine that folds whole programs."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, Flag, auto
from typing import Any, NamedTuple, Self

from foldcheck.ir import Operation, Program, Type
from foldcheck.protocol.fold_engine import FoldEngine
from foldcheck.reasons import Reading
from foldcheck.verdicts import Verdict


class FailureKind(Enum):
    """The failures that some caller treats apart from others of their verdict."""

    VERIFIER = auto()
    """The engine's verifier refused the input or the output."""
    UNREADABLE = auto()
    """foldcheck or the engine cannot read what the engine printed."""
    UNREADABLE_FORM = auto()
    """The output has a form that MLIR prints and cannot parse, which the input may have too."""
    MISMATCH = auto()
    """The output has no function of the input's name and signature."""
    NO_OUTPUT = auto()
    OUT_OF_ROOM = auto()
    """The engine ran out of stack or memory, or printed without end."""
    UNLOCATED = auto()
    """It died far from the cause: of a corrupt heap, or killed from outside."""
    EXPECTED = auto()
    """A lit test expects this error."""
    UNANSWERED = auto()
    """The engine was stopped before it answered, so the work is lost."""


class Failure(NamedTuple):
    """The engine gave no usable program: `crash`, `hang`, `invalid`, `violation` or `rejected`.

    `key` tells one fault from another of the same verdict, such as the frame that crashed. It
    holds nothing that varies with the input, and is saved with findings, so its wording is fixed.
    `output` is what the engine made, if it shows it.
    """

    verdict: Verdict
    reason: str
    key: str = ""
    rule: str | None = None
    output: str | None = None
    blocker: str | None = None
    """For `unsupported`, the cause without the types and names that `reason` has."""
    kind: FailureKind | None = None

    @property
    def message(self) -> str:
        """`reason`, less the `line:column: ` that a refusal may start with."""
        return re.sub(r"^\d+:\d+: ", "", self.reason)


class AsRead(Program):
    """An answer that differs from the input only by what the engine's parser made of it."""

    __slots__ = ()


CANONICALIZE = "canonicalize"
"""The name of the pattern that an op's method of that name becomes."""


class Pattern(NamedTuple):
    """A rewrite pattern, and the op that it starts from."""

    name: str
    op: str

    @property
    def identity(self) -> str:
        """One pattern may start from many ops, but each op's `canonicalize` method is its own."""
        return f"{self.op} {self.name}" if self.name == CANONICALIZE else self.name


class Trace(NamedTuple):
    """Whether folders alone change a program, and the patterns that surely fire after them."""

    is_folded: bool
    fired: tuple[Pattern, ...]


class Coverage(NamedTuple):
    """The patterns that were tried on some programs, and a trace for each of the first ones."""

    tried: Sequence[Pattern] = ()
    traces: Sequence[Trace | None] = ()


class Capability(Flag):
    """What an engine can do besides folding programs."""

    TEXT = auto()
    """It reads and verifies any MLIR text, and runs any of its passes: see `TextEngine`."""
    OPT_FLAGS = auto()
    """It is a binary with the flags of `mlir-opt`, for bytecode and debugging: see `OptEngine`."""
    VERIFIER = auto()
    """It refuses all invalid input, as MLIR does, and so may be sent any mutant."""
    MLIR_FOLDS = auto()
    """It has MLIR's own folds, which the probes of the fold protocol count on."""
    NAMED_RULES = auto()
    """It lists each op's folds and patterns, and counts those that fire: see `rules_of`."""
    XDSL_CLASSES = auto()
    """Its ops are xDSL classes, which give their signatures and say whether they have rewrites."""
    INTERPRETER = auto()
    """It has an interpreter that its pipeline does not use, and that can so judge the pipeline."""


class Engine(ABC):
    """An engine with its pipeline. Programs go in and come out in the spelling of MLIR 22."""

    name: str
    version: str
    pipeline: str

    capabilities = Capability(0)
    is_slow = False
    """Whether it takes milliseconds for a small program, which rules out exhaustive sweeps."""
    script = ""
    """The transform script that goes with each program."""
    readings: frozenset[Reading] = frozenset()
    """Readings of contested cases that only this engine's release is granted."""
    has_properties = False
    """Whether it prints an op's own attributes apart from the discardable ones."""
    is_ahead = False
    """Whether it may have ops and attributes that no release of MLIR has yet."""
    folder: FoldEngine | None = None
    """Its implementation of the fold protocol, if that can be scripted in this process."""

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

    def coverage(self, programs: Sequence[Program]) -> Coverage:
        """What rewrites each of these valid programs. It is empty if the engine cannot tell."""
        return Coverage()

    def steps(self, program: Program) -> Iterator[tuple[Pattern, Program | Failure]]:
        """Each rule that it applies, and the program after it. A folder is a rule with no name."""
        return iter(())

    def folded_alone(self, programs: Sequence[Program]) -> list[Program | Failure] | None:
        """What its folders make of each with no pattern and no other pass, if it can tell."""
        return None

    def with_script(self, script: str) -> Self:
        """This engine, with a transform script for its pipeline to interpret."""
        return self

    def with_op_classes(self, op_classes: Sequence[type[Any]]) -> "Engine":
        """This engine, running the Python folds of only these of the user's ops, if it runs any."""
        return self

    def with_rules_of(self, op: str) -> "Engine":
        """This engine, with the Python rules of the user's other ops off, if it can do that."""
        return self

    def adapted(self, flags: Sequence[str]) -> tuple[str, ...]:
        """A `RUN` line's flags, which may be meant for another release, as this one wants them."""
        return tuple(flags)

    def rules_of(self, op: str) -> list[str]:
        """The names of the op's folds and patterns, given `Capability.NAMED_RULES`."""
        return []

    def take_fired_rules(self) -> Counter[tuple[str, str]]:
        """How often each op's rules have fired since the last call, given the same."""
        return Counter()

    def are_pure(self, ops: Sequence[Operation]) -> list[bool]:
        """Whether the engine takes each op to have no effect on memory or on anything else."""
        return [False] * len(ops)

    def accepts_attribute(self, op: str, attribute: str) -> bool:
        """Whether a generated `op` may carry this optional attribute, or have this `OpForm`."""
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
