"""The engine that runs xDSL's passes."""

import re
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import PassPipeline
from xdsl.pattern_rewriter import GreedyRewritePatternApplier, PatternRewriteWalker
from xdsl.transforms.dead_code_elimination import region_dce
from xdsl.utils.exceptions import ArgSpecParseError, ParseError

from foldcheck.engines.pipelines import (
    PipelineError,
    has_no_patterns,
    pass_specs,
    split_flags,
    without_patterns,
)
from foldcheck.engines.releases.differences import NEWEST, Release
from foldcheck.engines.text_engine import (
    Answered,
    Chunk,
    T,
    TextEngine,
    answered,
    fails_verifier,
    unwrapped,
)
from foldcheck.engines.xdsl import VERSION
from foldcheck.engines.xdsl.building import module_from
from foldcheck.engines.xdsl.dialects import context, dialect_named, op_named, universe
from foldcheck.engines.xdsl.isolation import isolated
from foldcheck.engines.xdsl.syntax import (
    for_xdsl,
    generic_text,
    is_held_exactly,
    parse_module,
    parse_value,
)
from foldcheck.engines.xdsl.watching import is_untouched, parts_of, watch_folders
from foldcheck.errors import suggestion
from foldcheck.ir import FloatAttr, FloatType, IntegerType, Program, Type, print_operation
from foldcheck.protocol.engine import Capability, Failure, FailureKind
from foldcheck.protocol.results import ProtocolError
from foldcheck.semantics.custom_types import declared
from foldcheck.verdicts import Verdict

Pass = Callable[[Context, ModuleOp], None]

_DIALECT = re.compile(r"\b([a-z]\w*)\.[a-z]")
_MAX_REASON = 300
_SECONDS_PER_BYTE = 1e-4


def xdsl_engine(pipeline: str | None = None, folds_only: bool = False) -> "XdslEngine":
    flags = split_flags(pipeline)
    return XdslEngine(without_patterns(flags) if folds_only else flags)


class XdslEngine(TextEngine):
    version = VERSION
    release = Release(NEWEST)
    largest_group = 1
    is_slow = True

    def __init__(self, flags: tuple[str, ...]) -> None:
        super().__init__("xdsl", flags)
        _passes(flags)
        self.capabilities = Capability.TEXT | Capability.XDSL_CLASSES
        # That pass is made of the interpreter, which would agree with it whatever it did.
        if "constant-fold-interp" not in self.pipeline:
            self.capabilities |= Capability.INTERPRETER

    def run(self, chunks: Sequence[Chunk[T]], flags: Sequence[str]) -> Answered[T]:
        work = partial(_rewritten, _passes(tuple(flags)))
        return answered(chunks, lambda some: _each(work, some))

    def fold_with(
        self, programs: Sequence[Program], flags: Sequence[str], likely: Sequence[Verdict] = ()
    ) -> list[Program | Failure]:
        refusals = [_inexact_constant(program) for program in programs]
        held = [program for program, why in zip(programs, refusals, strict=True) if why is None]
        answers = iter(super().fold_with(held, flags))
        return [refusal or next(answers) for refusal in refusals]

    def source(self, program: Program) -> str:
        ops = program.top_level()
        return "".join([print_operation(for_xdsl(op)) for op in ops])

    def matched(self, before: Program, after: Program | None) -> Program | Failure:
        if after and after.type is not before.type:
            with suppress(ParseError):
                if parse_value(after.type.text) == parse_value(before.type.text):
                    reason = f"xDSL spells {before.type} otherwise"
                    return Failure(Verdict.UNSUPPORTED, reason, blocker="xDSL's spelling of a type")
        return super().matched(before, after)

    def is_pass(self, name: str) -> bool:
        return name in universe().all_passes

    def known_ops(self, names: Sequence[str]) -> set[str]:
        return {name for name in names if op_named(name)}

    def accepts_attribute(self, op: str, attribute: str) -> bool:
        return attribute in _attribute_names(op)

    def accepts_type(self, type: Type) -> bool:
        if isinstance(type, FloatType):
            return type.width <= 64 and is_held_exactly(FloatAttr(1, type))
        return isinstance(type, IntegerType) or declared(type) is not None

    def show(self, programs: Sequence[Program]) -> list[str | None]:
        texts = list(map(self.source, programs))
        shown = isolated(lambda text: str(parse_module(text)), texts, lambda _: 5.0)
        return [unwrapped(text) if isinstance(text, str) else None for text in shown]


def _attribute_names(name: str) -> set[str]:
    definition = op.get_irdl_definition() if (op := op_named(name)) else None
    return {*definition.properties, *definition.attributes} if definition else set()


def _inexact_constant(program: Program) -> Failure | None:
    for op in program.function.walk():
        for value in op.attributes.values():
            if not is_held_exactly(value):
                return Failure(Verdict.REJECTED, f"xDSL cannot hold {str(value)[:60]} exactly")
    return None


@cache
def _passes(flags: tuple[str, ...]) -> list[Pass]:
    return [_fold_only if has_no_patterns(spec) else _pass(spec) for spec in pass_specs(flags)]


def _pass(spec: str) -> Pass:
    name, known = spec.partition("{")[0], universe().all_passes
    if name not in known:
        hint = suggestion(name, known) or "; `xdsl-opt --help` lists them"
        raise PipelineError(f"xDSL has no pass {name}{hint}")
    try:
        return PassPipeline.parse_spec(dict(known), spec).apply
    except (Exception, ArgSpecParseError) as error:
        raise PipelineError(f"xDSL refuses the pass {spec}: {_last_line(error)}") from None


def _fold_only(ctx: Context, module: ModuleOp) -> None:
    folder = GreedyRewritePatternApplier([], ctx=ctx, folding_enabled=True)
    PatternRewriteWalker(folder, post_walk_func=region_dce).rewrite_module(module)


def _each(
    work: Callable[[Chunk[T]], str | Failure], chunks: Sequence[Chunk[T]]
) -> list[str | Failure]:
    # What is loaded here is not loaded again in every fork.
    for name in {"builtin", *_DIALECT.findall("".join([chunk.text for chunk in chunks]))}:
        dialect_named(name)
    return isolated(
        work,
        chunks,
        lambda chunk: 2 * chunk.allowance() + _SECONDS_PER_BYTE * len(chunk.text),
        # A user's own functions are all judged, whatever that costs.
        may_hurry=all(chunk.is_divisible_at_will for chunk in chunks),
    )


def _rewritten(passes: Sequence[Pass], chunk: Chunk[T]) -> str | Failure:
    try:
        module = module_from(chunk.text)
        module.verify()
    except ParseError as error:
        place = error.span.get_location()
        return Failure(Verdict.REJECTED, f"{place.line}:{place.col + 1}: {_first_line(error.msg)}")
    except Exception as error:
        return Failure(
            Verdict.REJECTED,
            f"the op does not verify: {_verifier_message(error)}",
            kind=FailureKind.VERIFIER,
        )
    watch_folders()
    parts = parts_of(module.walk())
    try:
        for apply in passes:
            apply(context(), module)
    except ProtocolError as error:
        return Failure(Verdict.VIOLATION, error.message, error.message, error.rule)
    except BaseException as error:
        return _crash(error)
    # Printing and verifying take half the time. A file's text may be in custom syntax, though.
    if passes and chunk.is_divisible_at_will and is_untouched(module, parts):
        return chunk.text
    output = None
    try:
        output = generic_text(module)
        if passes:
            module.verify()
    except Exception as error:
        return fails_verifier(_verifier_message(error), output)
    return output


def _crash(error: BaseException) -> Failure:
    """The key is the kind of exception, and the code that raised it with the rewrite around it."""
    frames = traceback.extract_tb(error.__traceback__)
    rewrites = [frame for frame in frames if frame.name in ("fold", "match_and_rewrite")]
    named = rewrites[-1:] if isinstance(error, RecursionError) else [*rewrites[-1:], frames[-1]]
    places = list(dict.fromkeys(f"{Path(f.filename).name}:{f.lineno}" for f in named))
    kind, said = type(error).__name__, _first_line(error)
    reason = f"the engine raised {kind} in {frames[-1].name} at {' < '.join(places[::-1])}"
    return Failure(
        Verdict.CRASH, f"{reason}: {said}" if said else reason, " ".join([kind, *places])
    )


def _verifier_message(error: Exception) -> str:
    """xDSL's message without the listing of the module that may follow it."""
    return " ".join(str(error).partition('"builtin.module"')[0].split())[:_MAX_REASON]


def _first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0][:_MAX_REASON]


def _last_line(error: object) -> str:
    return str(error).strip().rpartition("\n")[2].strip()[:_MAX_REASON]
