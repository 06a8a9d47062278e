"""The embedded engine, as an engine of whole programs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from foldcheck.engines.embedded.driver import Driver
from foldcheck.engines.embedded.folder import Folder
from foldcheck.engines.embedded.mutants import MUTANTS
from foldcheck.engines.embedded.rulebook import Rulebook
from foldcheck.engines.embedded.rules import NeverSettles, declarations
from foldcheck.engines.embedded.validity import misfit, out_of_scope
from foldcheck.engines.pipelines import FOLDS_ONLY, has_no_patterns, passes_in, split_flags
from foldcheck.errors import FoldcheckError, place_of, suggestion
from foldcheck.ir import Operation, Program
from foldcheck.ir.single_ops import Subject, as_programs
from foldcheck.protocol.engine import (
    Capability,
    Coverage,
    Engine,
    Failure,
    FailureKind,
    Pattern,
    Trace,
)
from foldcheck.protocol.results import ProtocolError
from foldcheck.semantics.op import Op
from foldcheck.verdicts import Verdict


class Fault(NamedTuple):
    """A planted fault, and the command that catches it."""

    name: str
    command: str
    description: str


def faults() -> list[Fault]:
    folds = declarations().faults
    return [Fault(name, "fuzz", planted.description) for name, planted in folds.items()] + [
        Fault(name, "protocol", mutant.description) for name, mutant in MUTANTS.items()
    ]


class EmbeddedEngine(Engine):
    """`folder` is its implementation of the fold protocol.

    An op that a user has declared is folded by its class. Given `op_classes`, only those are.
    """

    folder: Folder
    version = "1"
    has_properties = True
    capabilities = Capability.MLIR_FOLDS | Capability.NAMED_RULES

    def __init__(
        self,
        fault: str | None = None,
        pipeline: str | None = None,
        folds_only: bool = False,
        op_classes: Sequence[type[Op]] = (),
    ) -> None:
        names = [known.name for known in faults()]
        if fault is not None and fault not in names:
            hint = suggestion(fault, names) or "; `foldcheck faults` lists them"
            raise FoldcheckError(f"there is no planted fault {fault!r}{hint}")
        if pipeline and set(passes_in(split_flags(pipeline))) != {"canonicalize"}:
            raise FoldcheckError(
                f"the embedded engine runs only --canonicalize, not {pipeline!r}; "
                "name an opt binary with --engine"
            )
        self.folds_only = folds_only or has_no_patterns(pipeline or "")
        self.name = f"embedded:{fault}" if fault else "embedded"
        self.pipeline = FOLDS_ONLY[0].lower() if self.folds_only else "--canonicalize"
        self.folder = MUTANTS[fault].folder() if fault in MUTANTS else Folder()
        self.rulebook = Rulebook(fault, self.folds_only, op_classes)
        self._fired: dict[Program, Counter[tuple[str, str]]] = {}
        """The rules that each program of the last batch met."""

    def with_op_classes(self, op_classes: Sequence[type[Op]]) -> Engine:
        return EmbeddedEngine(self.rulebook.fault, None, self.folds_only, op_classes)

    def with_rules_of(self, op: str) -> Engine:
        own = self.rulebook.op_classes.get(op)
        return self.with_op_classes([own]) if own and len(self.rulebook.op_classes) > 1 else self

    def rules_of(self, op: str) -> list[str]:
        return self.rulebook[op].names

    def take_fired_rules(self) -> Counter[tuple[str, str]]:
        fired = self.rulebook.applied.copy()
        self.rulebook.applied.clear()
        return fired

    def coverage(self, programs: Sequence[Program]) -> Coverage:
        names = dict.fromkeys(op.name for program in programs for op in program.function.walk())
        tried = [Pattern(rule, op) for op in names for rule in self.rulebook[op].patterns]
        traces = []
        for program in programs:
            if program not in self._fired:
                self._traced(program)
            fired = [Pattern(rule, op) for op, rule in self._fired[program]]
            patterns = tuple([each for each in fired if each.name != "fold"])
            traces.append(Trace(len(patterns) < len(fired) or not fired, patterns))
        self._fired.clear()
        return Coverage(tried, traces)

    def steps(self, program: Program) -> Iterator[tuple[Pattern, Program | Failure]]:
        for number in count(1):
            driver, applied = Driver(self.folder, self.rulebook, number), self.rulebook.applied
            self.rulebook.applied = Counter()
            after = self._fold(program, driver)
            self.rulebook.applied = applied
            if isinstance(after, Program) and driver.steps_left:
                return
            yield Pattern(driver.rule, driver.current), after
            if isinstance(after, Failure):
                return

    def known_ops(self, names: Sequence[str]) -> set[str]:
        dialects = self.rulebook.dialects | {"func"}
        return {
            name
            for name in names
            if name.partition(".")[0] in dialects or self.rulebook.users_class(name)
        }

    def are_pure(self, ops: Sequence[Operation]) -> list[bool]:
        return [*map(self.rulebook.is_removable, ops)]

    def fold(self, programs: Sequence[Subject]) -> list[Program | Failure]:
        self._fired.clear()
        return [_unless_refused(each, self._traced(each)) for each in as_programs(programs)]

    def _traced(self, program: Program) -> Program | Failure:
        applied, self.rulebook.applied = self.rulebook.applied, Counter()
        answer = self._fold(program)
        self._fired[program], self.rulebook.applied = self.rulebook.applied, applied
        applied.update(self._fired[program])
        return answer

    def _fold(self, program: Program, driver: Driver | None = None) -> Program | Failure:
        function = program.function.clone()
        driver = driver or Driver(self.folder, self.rulebook)
        try:
            driver.run(function)
        except NeverSettles:
            return Failure(Verdict.HANG, f"{driver.current} never settles", driver.current)
        except ProtocolError as error:
            return Failure(Verdict.VIOLATION, error.message, driver.current, error.rule)
        except (Exception, SystemExit) as error:
            (place, name), kind = place_of(error), type(error).__name__
            reason = f"folding {driver.current} raised {kind} at {place}: {error}{_advice(error)}"
            return Failure(Verdict.CRASH, reason, f"{driver.current} {kind} in {name}")
        after = Program(function, program.symbols)
        return (_invalidity(program, after, driver) if driver.rewrites else None) or after


def _advice(error: BaseException) -> str:
    """A value's `owner` looks like an op of the user's class, and lacks its fields."""
    if isinstance(error, AttributeError) and isinstance(error.obj, Operation):
        return "; to read an op's fields, get it as MyOp.defining(value)"
    return ""


def _unless_refused(before: Program, answer: Program | Failure) -> Program | Failure:
    """A fold may count on valid input, and a file may come here with no verifier before it."""
    if isinstance(answer, Failure) and (flaw := misfit(before.function.walk())):
        return Failure(Verdict.REJECTED, flaw[1], kind=FailureKind.VERIFIER)
    return answer


def _invalidity(before: Program, after: Program, driver: Driver) -> Failure | None:
    """Only valid input can make the engine answer for invalid output."""
    flaw = misfit(filter(driver.touched.__contains__, after.function.walk()))
    flaw = flaw or out_of_scope(after.function, driver.is_understood)
    if not flaw or misfit(before.function.walk()):
        return None
    if out_of_scope(before.function, driver.is_understood):
        return None
    op, reason = flaw
    return Failure(Verdict.INVALID, f"the output is not valid: {reason}", op.name, None, str(after))
