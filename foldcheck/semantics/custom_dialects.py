"""What a dialect has besides its ops and types: constants, a function op, and perhaps no poison."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar, cast

from foldcheck.errors import FoldcheckError, Unsupported
from foldcheck.ir import Attribute, Operation, Program, Type, TypeAttr, function_type
from foldcheck.ir.attribute_reader import parse_attribute
from foldcheck.ir.declarations import declared_constants, declared_storage, stored
from foldcheck.ir.modules import MODULES
from foldcheck.semantics import registry
from foldcheck.semantics.attribute_kinds import AnyAttribute
from foldcheck.semantics.custom_types import declared
from foldcheck.semantics.fields import attribute, result
from foldcheck.semantics.op import Op

Attributes = Mapping[str, Attribute | str]
"""Text stands for the attribute that it spells."""

_OF_A_PLAIN_FUNCTION = frozenset(["function_type", "sym_name", "sym_visibility", MODULES])

dialects: dict[str, "type[Dialect]"] = {}
_functions: dict[str, "type[FunctionOp]"] = {}
"""By dialect."""


def _read(attributes: Attributes) -> dict[str, Attribute]:
    return {key: parse_attribute(x) if isinstance(x, str) else x for key, x in attributes.items()}


class ConstantOp(Op):
    """A dialect's own constant. Its `value` is a number, or a dense one, of the type's storage.

    If it is spelt otherwise, override `number` and `attributes`.
    """

    lanewise = False
    generated = False
    pure = True
    out = result()
    value = attribute(AnyAttribute)

    def __init_subclass__(cls, *, name: str = "") -> None:
        super().__init_subclass__(name=name)
        if name:
            declared_constants[name] = cls._number_of

    def number(self) -> Attribute:
        """The value, as a builtin attribute of the storage type."""
        return self.value

    @classmethod
    def attributes(cls, number: Attribute, type: Type) -> Attributes:
        """Those of the op that gives `number` as a value of `type`."""
        return {cast(Any, cls.value).name: number}

    @classmethod
    def _number_of(cls, op: Operation) -> Attribute | None:
        try:
            number = cls(op).number() if len(op.results) == 1 else None
        except Unsupported:
            return None
        is_typed = number is not None and getattr(number, "type", None) is stored(op.result.type)
        return number if is_typed else None

    def is_valid(self) -> bool:
        if self._number_of(self.operation) is None:
            reason = f"the number {self.number()} of {self.name} is no {stored(self.out.type)}"
            raise Unsupported(f"{reason}; override `number`", self.name, "a number of another type")
        return True

    def meaning(self, ctx: Any) -> Any:
        return ctx.constant(self.number())


class FunctionOp:
    """Subclass it with `name="dialect.func"`. Generated programs of the dialect stand in it."""

    name: ClassVar[str] = ""
    terminator: ClassVar[str] = ""
    """The op that gives the results."""

    def __init_subclass__(cls, *, name: str = "") -> None:
        if name and not cls.terminator:
            raise FoldcheckError(f"{name} needs a `terminator`: the name of the op that returns")
        if name:
            cls.name = name
            _functions[name.partition(".")[0]] = cls

    @classmethod
    def attributes(cls, inputs: Sequence[Type], results: Sequence[Type]) -> Attributes:
        """All but `sym_name`."""
        return {"function_type": TypeAttr(function_type(tuple(inputs), tuple(results)))}


class Dialect:
    """Subclass it with `name="dialect"`, for what holds of all its ops."""

    name: ClassVar[str] = ""
    poison: ClassVar[bool] = True
    """False if its ops are never given poison, nor are the functions that have them."""
    pure: ClassVar[bool] = False
    """As `Op.pure`, for each declared op that does not say."""
    constant: ClassVar[type[ConstantOp] | None] = None
    function: ClassVar[type[FunctionOp] | None] = None
    """Needed only for those of another dialect."""

    def __init_subclass__(cls, *, name: str = "") -> None:
        for key, base in ("constant", ConstantOp), ("function", FunctionOp):
            given = getattr(cls, key)
            if given is not None and not (isinstance(given, type) and issubclass(given, base)):
                raise FoldcheckError(f"`{key}` of a Dialect is a subclass of {base.__name__}")
        if name:
            cls.name = name
            dialects[name] = cls


def dialects_of(ops: Iterable[Operation]) -> list[str]:
    """In order. Those that installed packages declare are loaded."""
    return list(dict.fromkeys([_loaded(op.name) for op in ops]))


@lru_cache(maxsize=4096)
def _loaded(name: str) -> str:
    registry.lookup(name)
    return name.partition(".")[0]


def lacks_poison(dialect: str) -> bool:
    return dialect in dialects and not dialects[dialect].poison


def may_be_poison(type: Type) -> bool:
    own = declared(type.element) if declared_storage else None
    return own is None or (own.poison and not lacks_poison(own.name.partition(".")[0]))


def is_declared_pure(op: type[Op] | None) -> bool:
    if op is None or any("pure" in vars(base) for base in op.__mro__ if base is not Op):
        return op is not None and op.pure
    return dialects.get(op.name.partition(".")[0], Dialect).pure


def constant_class(type: Type, near: Iterable[str] = ()) -> type[ConstantOp] | None:
    """That of the dialects `near`. For a declared type, that of any dialect will do."""
    if not declared_constants:
        return None
    known = [op for op in map(registry.lookup, declared_constants) if op]
    options: list[Any] = []
    near = list(near)
    # Beside other dialects, a built-in one would take the place of `arith.constant` for them all.
    known = [op for op in known if len(near) == 1 or not registry.is_built_in(op)]
    for name in near:
        options.append(dialects.get(name, Dialect).constant)
        options += [op for op in known if op.name.partition(".")[0] == name]
    if stored(type) is not type:
        own = type.element.text[1:].partition(".")[0]
        options += sorted(known, key=lambda op: op.name.partition(".")[0] != own)
    fitting = (op for op in options if op and issubclass(op, ConstantOp))
    return next((op for op in fitting if op.result_fields[0].constraint.accepts(type)), None)


def own_constant(number: Attribute, type: Type, near: Iterable[str] = ()) -> Operation | None:
    """The constant op for a `number` of the storage type, if one has been declared."""
    cls = constant_class(type, near)
    return Operation(cls.name, (), (type,), _read(cls.attributes(number, type))) if cls else None


def is_return(op: Operation) -> bool:
    return op.name == "func.return" or any(op.name == f.terminator for f in _functions.values())


def in_own_function(program: Program, like: Program | None = None) -> Program:
    """A plain `func.func` as the function op of its ops' dialect, if one has been declared.

    Given `like`, it is that program's ops that count.
    """
    old = program.function
    if not _functions or old.name != "func.func" or program.symbols:
        return program
    names = dict.fromkeys(op.dialect for op in (like or program).function.walk())
    found = (dialects.get(name, Dialect).function or _functions.get(name) for name in names)
    cls = next(filter(None, found), None)
    if cls is None or not _OF_A_PLAIN_FUNCTION.issuperset(old.attributes):
        return program
    new = old.clone()
    kept = {key: value for key, value in old.attributes.items() if key != "function_type"}
    new.name, new.properties = cls.name, ()
    new.attributes = _read(cls.attributes(program.type.inputs, program.type.results)) | kept
    for block in new.regions[0]:
        if block.operations and block.operations[-1].name == "func.return":
            block.operations[-1].name = cls.terminator
    return Program(new)
