"""The dialects that the xDSL engine has: xDSL's own, its plugins', and the user's."""

import sys
from collections.abc import Callable, Iterable
from functools import cache, partial
from types import ModuleType
from typing import Any

from xdsl.context import Context
from xdsl.dialect_interfaces.constant_materialization import ConstantMaterializationInterface
from xdsl.dialects.arith import ArithConstantMaterializationInterface
from xdsl.ir import Attribute, Dialect, Operation
from xdsl.irdl import IRDLOperation
from xdsl.traits import HasCanonicalizationPatternsTrait, HasFolder
from xdsl.universe import Universe

from foldcheck.engines.xdsl.meanings import declaration
from foldcheck.semantics import registry

Subject = Dialect | type[IRDLOperation]

_adopted: dict[str, Dialect] = {}


@cache
def universe() -> Universe:
    return Universe.get_multiverse()


@cache
def context() -> Context:
    made = Context(allow_unregistered=True)
    own: dict[str, Callable[[], Dialect]] = {
        name: partial(_adopted.__getitem__, name) for name in _adopted
    }
    for name, factory in {**universe().all_dialects, **own}.items():
        made.register_dialect(name, factory)
    return made


def dialect_named(name: str) -> Dialect | None:
    return context().get_optional_dialect(name) or _loaded(name)


def _loaded(name: str) -> Dialect | None:
    if name not in context().registered_dialect_names:
        return None
    context().load_registered_dialect(name)
    return context().get_dialect(name)


def op_named(name: str) -> type[IRDLOperation] | None:
    dialect = dialect_named(name.partition(".")[0])
    return next((op for op in ops_of(dialect) if op.name == name), None) if dialect else None


def ops_of(subject: Subject) -> list[type[IRDLOperation]]:
    classes = subject.operations if isinstance(subject, Dialect) else [subject]
    return [cls for cls in classes if issubclass(cls, IRDLOperation)]


def is_subject(candidate: object) -> bool:
    """Whether this is an xDSL dialect or op class."""
    is_op = isinstance(candidate, type) and issubclass(candidate, IRDLOperation)
    return isinstance(candidate, Dialect) or (is_op and bool(getattr(candidate, "name", "")))


def has_rewrites(op: type[Operation]) -> bool:
    return op.has_trait(HasFolder) or op.has_trait(HasCanonicalizationPatternsTrait)


def rule_owners(op: type[Operation]) -> list[object]:
    """The objects that have the op's folder and its patterns as methods."""
    traits = [trait for trait in op.traits if isinstance(trait, HasCanonicalizationPatternsTrait)]
    return [op, *op.traits, *(pattern for trait in traits for pattern in trait.get_patterns(op))]


def subjects_in(holder: Any) -> list[Subject]:
    """The dialects and op classes that a module defines, that a list is made of, or `holder`."""
    if not isinstance(holder, ModuleType):
        items = list(holder) if isinstance(holder, list | tuple) else [holder]
        return items if all(map(is_subject, items)) else []
    members = [member for member in vars(holder).values() if is_subject(member)]
    loose = [m for m in members if isinstance(m, type) and m.__module__ == holder.__name__]
    dialects = [
        m
        for m in members
        if isinstance(m, Dialect) and (not _is_xdsl_s(m) or set(loose) & set(m.operations))
    ]
    listed = {op for dialect in dialects for op in dialect.operations}
    return [*dialects, *(op for op in loose if op not in listed)]


def adopt_module(module: ModuleType) -> list[Subject]:
    """Adopts the dialects and op classes that a user's module defines, and gives them."""
    subjects = subjects_in(module)
    for subject in subjects:
        adopt(subject)
    return subjects


def _is_xdsl_s(subject: Subject) -> bool:
    return all(op.__module__.startswith("xdsl.") for op in ops_of(subject))


def adopt(subject: Subject, attributes: Iterable[type[Attribute]] = ()) -> Dialect:
    """Makes `subject` known to the engine, with these classes of types and attributes.

    A class alone is not enough for xDSL, so it joins the dialect of its name.
    """
    if isinstance(subject, Dialect):
        home, ops = subject, []
    else:
        home, ops = _home_of(subject), [subject]
    extra = [cls for cls in attributes if cls.name.startswith(f"{home.name}.")]
    by_name = {op.name: op for op in (*home.operations, *ops)}
    # Without this interface xDSL never applies a fold to a constant, and a wrong one would hide.
    has_interface = any(isinstance(i, ConstantMaterializationInterface) for i in home._interfaces)
    interfaces = [] if has_interface else [ArithConstantMaterializationInterface()]
    _adopted[home.name] = Dialect(
        home.name,
        list(by_name.values()),
        list(dict.fromkeys([*home.attributes, *extra])),
        [*home._interfaces, *interfaces],
    )
    context.cache_clear()
    for op in ops_of(_adopted[home.name]):
        if callable(meaning := getattr(op, "meaning", None)):
            registry.register(declaration(op, meaning))
    return _adopted[home.name]


def _home_of(op: type[IRDLOperation]) -> Dialect:
    neighbours = vars(sys.modules[op.__module__]).values() if op.__module__ in sys.modules else ()
    for member in neighbours:
        if isinstance(member, Dialect) and op in member.operations:
            return member
    name = op.name.partition(".")[0]
    return dialect_named(name) or Dialect(name)
