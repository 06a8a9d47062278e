"""A dialect's own type: its parameters, what stores its values, and which of them are valid."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, product
from random import Random
from string import Formatter
from typing import Any, ClassVar, Generic, Self, TypeVar

from foldcheck.errors import FoldcheckError, ReadError, Unsupported
from foldcheck.ir import FloatType, IntegerType, Type, Value, parse_type
from foldcheck.ir.declarations import declared_storage, type_name
from foldcheck.semantics.plugins import load_plugin
from foldcheck.terms import FALSE, TRUE, Int, Lane, Term
from foldcheck.terms.data import constant_lane, lane_class

_T = TypeVar("_T", int, bool, str, Type)
_MAX_COMBINATIONS = 4096
_RANDOM_VALUES = 64

_declared: dict[str, "type[CustomType]"] = {}


class Parameter(Generic[_T]):
    def __init__(self, options: Sequence[_T], default: _T | None) -> None:
        self.options: Sequence[_T] = options
        self.default: _T | None = default
        self.pattern = r"-?\d+" if type(options[0]) is int else ".+?"

    def __get__(self, instance: object, owner: type) -> _T:
        """An instance has its own value under the same name, which comes first."""
        return self  # type: ignore[return-value]

    def read(self, text: str) -> Any:
        """Raises `ValueError` or `ReadError` if the text is of another kind than the options."""
        model = self.options[0]
        if isinstance(model, bool):
            return bool(("false", "true").index(text))
        if isinstance(model, Type):
            return parse_type(text)
        return int(text) if isinstance(model, int) else text


def parameter(*options: _T, default: _T | None = None) -> Parameter[_T]:
    """Any integer, boolean, type or text, as the `options` are. Those are the ones to generate.

    `default` is its value where the type's syntax leaves it out.
    """
    if not options or not all(isinstance(option, int | str | Type) for option in options):
        raise FoldcheckError("parameter() takes the values to generate: integers, types or text")
    return Parameter(options, default)


class CustomType:
    """Subclass it with `name="dialect.type"`. An instance has a value for each parameter.

    As a set of types in a signature, the class stands for all its valid instances.
    """

    name: ClassVar[str] = ""
    syntax: ClassVar[str | Sequence[str] | None] = None
    """What the engine prints after the name, as in `"<{modulus} : {storage}>"`, or several forms.
    The default is the parameters in order, with commas, in angle brackets."""
    poison: ClassVar[bool] = True
    """False if no value of it is poison."""
    storage: Any = None
    """The integer or float type that a meaning gets its values as. It may be a parameter or a
    property. With none, its values can only be passed on."""
    constants: Sequence[int] = ()
    """The bits of values to try, besides the edges of the storage."""

    parameters: ClassVar[dict[str, Parameter[Any]]] = {}
    _forms: ClassVar[list[tuple[str, re.Pattern[str]]]] = []

    def __init_subclass__(cls, *, name: str = "") -> None:
        inherited = [member for base in reversed(cls.__mro__) for member in vars(base).items()]
        keys = [key for key, member in inherited if isinstance(member, Parameter)]
        cls.parameters = {k: x for k in keys if isinstance(x := getattr(cls, k), Parameter)}
        for key in cls.parameters.keys() & vars(CustomType).keys() - {"storage"}:
            raise FoldcheckError(f"CustomType has its own `{key}`; rename that parameter")
        if not name:
            return
        cls.name = name.removeprefix("!")
        listed = ", ".join(f"{{{key}}}" for key in cls.parameters)
        syntax = (listed and f"<{listed}>") if cls.syntax is None else cls.syntax
        forms = [syntax] if isinstance(syntax, str) else syntax
        cls._forms = [(form, cls._pattern(form)) for form in forms]
        _declared[cls.name] = cls
        declared_storage[cls.name] = lambda type: getattr(declared(type), "storage", None)
        _instance.cache_clear()

    @classmethod
    def _pattern(cls, form: str) -> re.Pattern[str]:
        parts: list[str] = []
        named = set()
        for literal, key, _, _ in Formatter().parse(form):
            parts += map(re.escape, re.findall(r"\w+|\S", literal))
            parts += [r"\s"] * literal.isspace()
            if key is not None:
                text = cls.parameters[key].pattern if key in cls.parameters else ""
                parts.append(f"(?P={key})" if key in named else f"(?P<{key}>{text})" * bool(text))
                named.add(key)
        needed = {key for key, each in cls.parameters.items() if each.default is None}
        if not needed <= named <= cls.parameters.keys():
            raise FoldcheckError(
                f"the syntax {form!r} of !{cls.name} must name its parameters, and nothing else: "
                f"{', '.join(cls.parameters) or 'it has none'}"
            )
        return re.compile(r"\s*".join(["", *parts, ""]), re.DOTALL)

    def __init__(self, *values: Any, **named: Any) -> None:
        given = {key: each.default for key, each in self.parameters.items()}
        given |= dict(zip(self.parameters, values, strict=False)) | named
        if None in given.values() or max(len(given), len(values)) > len(self.parameters):
            raise TypeError(f"!{self.name} takes the parameters {', '.join(self.parameters)}")
        vars(self).update(given)

    def is_valid(self) -> bool:
        """The type's verifier: override it to rule out some parameters."""
        return True

    def allows(self, value: Any) -> Int | Term | bool:
        """Override it if only some values of the storage are valid."""
        return True

    @classmethod
    def of(cls, typed: Value | Type) -> Self:
        """The parameters of a value or type, or of its elements."""
        element = (typed.type if isinstance(typed, Value) else typed).element
        found = declared(element)
        if found is None or found.name != cls.name:
            raise Unsupported(f"{element} is no valid !{cls.name}")
        return found  # type: ignore[return-value]

    @classmethod
    def matches(cls, type: Type) -> bool:
        found = declared(type)
        return found is not None and (found.name == cls.name or isinstance(found, cls))

    @classmethod
    def examples(cls) -> list[Type]:
        """The valid combinations of the parameters' options."""
        rows = product(*(each.options for each in cls.parameters.values()))
        instances = (cls(*row) for row in islice(rows, _MAX_COMBINATIONS))
        return [each.type for each in instances if each.is_valid()]

    @classmethod
    def _readings(cls, type: Type) -> Iterator[Self]:
        for _, pattern in cls._forms:
            if match := pattern.fullmatch(type.text, len(cls.name) + 1):
                try:
                    given = {k: cls.parameters[k].read(x) for k, x in match.groupdict().items()}
                except (ValueError, ReadError):
                    continue
                yield cls(**given)

    @cached_property
    def type(self) -> Type:
        """As it stands in a program."""
        values = {key: vars(self)[key] for key in self.parameters}
        words = {key: str(x).lower() if isinstance(x, bool) else x for key, x in values.items()}
        stated = {key for key, each in self.parameters.items() if values[key] != each.default}
        fitting = [form for form in self._forms if stated <= form[1].groupindex.keys()]
        form, _ = min(fitting or self._forms, key=lambda form: form[1].groups)
        return parse_type(f"!{self.name}{form.format(**words)}")

    def violation(self, lane: Lane) -> Term:
        """When the lane's bits are no valid value. Poison has no bits to speak of."""
        allowed = self.allows(lane)
        if isinstance(allowed, bool):
            return FALSE if allowed else TRUE
        return ~(allowed.bits if isinstance(allowed, Int) else allowed) & ~lane.poison

    def admits(self, bits: int) -> bool:
        return self.violation(constant_lane(self.storage, bits)) is FALSE

    @cached_property
    def is_restricted(self) -> bool:
        return self.storage is not None and self.__class__.allows is not CustomType.allows

    @cached_property
    def edges(self) -> Sequence[int]:
        """The valid values that faults gather at, simplest first. Parameters often bound them."""
        plain = lane_class(self.storage).edges(self.storage)
        numbers = [x for key in self.parameters if isinstance(x := vars(self)[key], int)]
        near = [x for n in numbers for x in (n - 1, n, n // 2, n // 2 + 1, n - 2, n + 1, -n)]
        near *= self.is_restricted and isinstance(self.storage, IntegerType)
        tried = [*plain[:2], *self.constants, *near, *plain[2:]]
        return self._admitted(tried) or self._samples

    @cached_property
    def values(self) -> Sequence[int]:
        """The edges, and then valid values of all sizes."""
        return list(dict.fromkeys([*self.edges, *self._samples]))

    @cached_property
    def _samples(self) -> list[int]:
        random, width = Random(0), self.storage.width
        sizes = [1 + n * width // _RANDOM_VALUES for n in range(_RANDOM_VALUES)]
        if found := self._admitted([*self.constants, *map(random.getrandbits, sizes)]):
            return found
        if found := self._admitted(lane_class(self.storage).edges(self.storage)):
            return found
        raise FoldcheckError(f"no valid value of {self.type} is known; list one in `constants`")

    def _admitted(self, numbers: Sequence[int]) -> list[int]:
        wrapped = dict.fromkeys(number % (1 << self.storage.width) for number in numbers)
        return list(filter(self.admits, wrapped))

    def made_valid(self, bits: int) -> int:
        """The same bits if they are valid, and else some that are."""
        return bits if self.admits(bits) else self.values[bits % len(self.values)]

    def __repr__(self) -> str:
        return self.type.text


def declared(type: Type) -> CustomType | None:
    """The declaration of a scalar type, unless that is builtin, unknown or not valid."""
    return _instance(type) if type.text[0] == "!" else None


@lru_cache(maxsize=4096)
def _instance(type: Type) -> CustomType | None:
    name = type_name(type)
    if name not in _declared:
        load_plugin(name.partition(".")[0])
    readings = _declared[name]._readings(type) if name in _declared else ()
    found = next((each for each in readings if each.is_valid()), None)
    if found and not isinstance(found.storage, IntegerType | FloatType | None):
        raise Unsupported(f"the storage of {type} is {found.storage!r}, no integer or float type")
    return found


def declared_types() -> list[type[CustomType]]:
    return [_declared[name] for name in sorted(_declared)]


def valid_lane(type: Type, lane: Lane) -> Lane:
    """An unknown lane of `type`, with one valid value in the place of all that are not."""
    own = declared(type.element)
    if own is None or not own.is_restricted:
        return lane
    spare = constant_lane(own.storage, own.edges[0]).poison_if(lane.poison)
    return spare.merge(own.violation(lane), lane)
