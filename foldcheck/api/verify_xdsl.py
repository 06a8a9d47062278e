"""`foldcheck.verify`, for an xDSL op class or dialect."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from xdsl.ir import Attribute
from xdsl.irdl import IRDLOperation
from xdsl.traits import ConstantLike

from foldcheck.campaign.harness import harness_for
from foldcheck.dialects import Op
from foldcheck.downstream.harnesses import with_borrowed_meanings, with_carriers
from foldcheck.engines.xdsl.dialects import Subject, adopt, has_rewrites, ops_of, rule_owners
from foldcheck.engines.xdsl.engine import xdsl_engine
from foldcheck.engines.xdsl.interpreting import can_interpret
from foldcheck.engines.xdsl.meanings import Meaning, declaration
from foldcheck.engines.xdsl.signatures import instances_of, why_not_generated
from foldcheck.errors import FoldcheckError
from foldcheck.findings.trials import Harness
from foldcheck.ir import Program, Type, parse_type
from foldcheck.ir.declarations import declared_constants
from foldcheck.semantics import registry
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.instances import op_classes
from foldcheck.verdicts import Judgement

_NO_INSTANCE = (
    "none of the usual types and attributes fits it; pass the dialect's own as `types`, "
    "or declare a CustomType"
)


class Prepared(NamedTuple):
    """The arguments of `verify_ops`."""

    ops: list[type[Op]]
    harness: Harness
    producers: list[type[Op]]
    files: Iterable[str]
    skipped: dict[str, str]
    required: list[str]
    rule_owners: Callable[[type[Op]], Iterable[object]]


def prepare(
    subjects: Sequence[Subject],
    *,
    engine: object = None,
    producers: Sequence[type[Op]] = (),
    types: Iterable[Attribute] | Mapping[Attribute, Attribute] | None = None,
    meaning: Meaning | Mapping[type[IRDLOperation], Meaning | None] | None = None,
) -> Prepared:
    """`types` holds a dialect's own types and attributes, or maps each type to a builtin one."""
    if engine not in (None, "xdsl"):
        raise FoldcheckError(f"an xDSL class runs on the engine xdsl, not {engine}; drop `engine`")
    pool = list(types or ())
    dialects = [adopt(subject, [type(item) for item in pool]) for subject in subjects]
    classes = list(dict.fromkeys(cls for subject in subjects for cls in ops_of(subject)))
    constants = [cls for each in dialects for cls in ops_of(each) if cls.has_trait(ConstantLike)]
    constants = [cls for cls in constants if cls.name not in declared_constants]
    meanings = _meanings(meaning, classes)
    generators = _generators([*filter(has_rewrites, classes), *constants], pool, meanings)
    skipped = {cls.name: why for cls in classes if (why := _why_not(cls, generators))}
    ops = [generators[cls.name] for cls in classes if cls.name not in skipped]
    makers = [generators[cls.name] for cls in constants if cls.name in generators]
    by_name = {cls.name: cls for cls in classes}
    harness = _harness(meanings, _carriers(types))
    return Prepared(
        ops,
        harness,
        [*makers, *producers],
        files=_files(classes),
        skipped=skipped,
        required=[cls.name for cls in classes if _must_be_checked(cls)],
        rule_owners=lambda op: rule_owners(by_name[op.name]),
    )


def _must_be_checked(cls: type[IRDLOperation]) -> bool:
    """xDSL's own dialects hold ops that cannot be generated, which their user cannot mend."""
    is_users = not cls.__module__.startswith("xdsl.")
    return is_users and has_rewrites(cls) and not cls.has_trait(ConstantLike)


def _why_not(cls: type[IRDLOperation], generators: Mapping[str, type[Op]]) -> str | None:
    if not has_rewrites(cls):
        return "nothing to check, since it has no folder and no pattern"
    if cls.has_trait(ConstantLike):
        return "nothing to check, since it is a constant"
    if cls.name not in generators:
        return f"not checked, since {why_not_generated(cls) or _NO_INSTANCE}"
    return None


def _meanings(
    given: Meaning | Mapping[type[IRDLOperation], Meaning | None] | None,
    classes: Sequence[type[IRDLOperation]],
) -> dict[str, type[Op] | None]:
    """`None` is for an op that is to be checked with no meaning."""
    if given is not None and not isinstance(given, Mapping):
        if len(classes) != 1:
            raise FoldcheckError(
                "for a dialect, give `meaning` as a dict from op class to function"
            )
        given = {classes[0]: given}
    return {
        cls.name: meaning and declaration(cls, meaning) for cls, meaning in (given or {}).items()
    }


def _generators(
    classes: Sequence[type[IRDLOperation]],
    pool: Sequence[Attribute],
    meanings: Mapping[str, type[Op] | None],
) -> dict[str, type[Op]]:
    """foldcheck's own for the ops that it knows, and else one made from the class's signature."""
    declared = {cls.name: registry.lookup(cls.name) for cls in classes}
    own = {name: op for name, op in declared.items() if op and can_generate(op)}
    learned = op_classes({c.name: instances_of(c, pool) for c in classes if c.name not in own})
    by_name = {cls.name: cls for cls in classes}
    for op in learned:
        # A replay can load a class from its file, but not a meaning that was passed to this call.
        cls = by_name[op.name]
        op.__name__ = cls.__name__
        op.__qualname__ = op.__qualname__ if op.name in meanings else cls.__qualname__
        source = meanings.get(op.name) or declared[op.name]
        # The judge finds the meaning elsewhere. Here it only counts whether there is one, and
        # whether its lack was asked for.
        if source or can_interpret(op.name):
            op.meaning = source.meaning if source else can_interpret
        elif op.name in meanings:
            op.meaning = None
    return own | {op.name: op for op in learned}


def _carriers(types: object) -> dict[Type, Type]:
    pairs = types.items() if isinstance(types, Mapping) else ()
    return {parse_type(str(own)): parse_type(str(builtin)) for own, builtin in pairs if builtin}


def _harness(meanings: Mapping[str, type[Op] | None], carriers: Mapping[Type, Type]) -> Harness:
    given = {name: op for name, op in meanings.items() if op and not _is_built_in(name)}
    plain = harness_for(xdsl_engine(), quick=True, meanings=given)

    def judge_carried(before: Program, after: Program) -> Judgement:
        return plain.judge(with_carriers(before, carriers), with_carriers(after, carriers))

    return with_borrowed_meanings(plain._replace(judge=judge_carried))


def _is_built_in(name: str) -> bool:
    op = registry.lookup(name)
    return op is not None and registry.is_built_in(op)


def _files(classes: Sequence[type[IRDLOperation]]) -> Iterator[str]:
    for cls in classes:
        with suppress(TypeError):
            if not cls.__module__.startswith("xdsl.") and (file := inspect.getsourcefile(cls)):
                yield file
