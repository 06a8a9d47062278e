"""Meanings, written in Python, for the native constraints and rewrites that rules call."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, overload

from foldcheck.downstream.targets import is_python
from foldcheck.engines.user_modules import load_module, split_member
from foldcheck.errors import FoldcheckError, Unsupported, place_of
from foldcheck.ir import Attribute, Type, Value
from foldcheck.strategies.rule_expressions import DoesNotFit, Expr, Scope

_Meaning = Callable[..., Any]


class Native(NamedTuple):
    name: str
    meaning: _Meaning

    def __call__(self, *arguments: Any) -> Any:
        return self.meaning(*arguments)

    def applied(self, arguments: Sequence[Any]) -> Any:
        """A fault in the user's function costs the rule its proof, and names its place."""
        try:
            return self.meaning(*arguments)
        except (DoesNotFit, Unsupported):
            raise
        except Exception as error:
            said = (
                error if isinstance(error, FoldcheckError) else f"{type(error).__name__}: {error}"
            )
            reason = f"the meaning of {self.name} fails at {place_of(error)[0]}: {said}"
            raise Unsupported(reason, cause=f"the native {self.name}") from None


@overload
def native(meaning: _Meaning, /) -> Native: ...
@overload
def native(name: str, /) -> Callable[[_Meaning], Native]: ...
def native(given: _Meaning | str, /) -> Native | Callable[[_Meaning], Native]:
    """Makes a function the meaning of the native of its own name, or of the name given.

    `prove` takes it from a file that `--dialect` names. docs/rules.md says what it gets and gives.
    """
    if isinstance(given, str):
        return lambda meaning: Native(given, meaning)
    return Native(given.__name__, given)


def natives_in(dialects: Sequence[str]) -> dict[str, Native]:
    modules = [load_module(split_member(each)[0]) for each in dialects if is_python(each)]
    return {x.name: x for module in modules for x in vars(module).values() if isinstance(x, Native)}


class Operand(Expr):
    """A value, as a native gets it. `uses` counts them, and gives 2 for any more."""

    def __init__(self, scope: Scope, value: Value, uses: Callable[[], int]) -> None:
        super().__init__(scope, value.type, lambda *_: value)
        self._uses = uses

    def has_one_use(self) -> bool:
        return self._uses() == 1

    def use_empty(self) -> bool:
        return self._uses() == 0


class Number(Expr):
    """The value of a constant, as a native gets it. It has no `attribute` while it is symbolic."""

    def __init__(
        self, scope: Scope, type: Type, emit: Callable[[], Value], attribute: Attribute | None
    ) -> None:
        super().__init__(scope, type, lambda *_: emit())
        self.attribute = attribute


class OpHandle(NamedTuple):
    """An op, as a native gets it."""

    name: str
    operands: list[Operand]
    results: list[Operand]
    attribute: Callable[[str], Any]
    replace: Callable[..., None]

    @property
    def result(self) -> Operand:
        (only,) = self.results
        return only

    def has_one_use(self) -> bool:
        return sum(result._uses() for result in self.results) == 1

    def use_empty(self) -> bool:
        return all(result.use_empty() for result in self.results)


Natives = Mapping[str, Native]
