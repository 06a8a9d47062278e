"""How an op is drawn: from its signature, or by its generator in `strategies/dialects/`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from typing import Any, ClassVar

from foldcheck.dialects import Builder, Derived, Discard, Op
from foldcheck.errors import Unsupported
from foldcheck.ir import I32, Attribute, IntArrayAttr, Operation, Region, Type, Value
from foldcheck.semantics import registry
from foldcheck.semantics.constraints import Bindings
from foldcheck.semantics.fields import REQUIRED, SEGMENTS, ValueField, as_groups

_TRIES_FOR_A_VERIFIER = 8

_generators: dict[type, "type[Generator]"] = {}
_bound: dict[type[Op], "Generator"] = {}


class Generator:
    """Subclass it with `of=` built-in ops, by name or by class. It serves their subclasses too.

    A subclass with no `of` shares code among generators.
    """

    op: type[Op]
    name: str
    weight: ClassVar[int] = 4
    """How often the op is drawn, beside others. Lower it where many ops share one folder."""
    generated: ClassVar[bool] = True
    """False for an op that only other ops' generators, or none, can place."""
    is_checked: ClassVar[bool] = False
    """Whether an instance is drawn again, or given up, unless the op's verifier accepts it."""

    def __init_subclass__(cls, *, of: str | type[Op] | Sequence[str | type[Op]] = ()) -> None:
        for target in [of] if isinstance(of, str | type) else of:
            cls.op = declaration(target) if isinstance(target, str) else target
            cls.name = cls.op.name
            _generators[cls.op] = cls

    def __init__(self, op: type[Op] | None = None) -> None:
        """`op` says which to draw, where the class serves several."""
        if op:
            self.op, self.name = op, op.name
        self.emit = self.op.emit

    def generate(self, builder: Builder) -> Operation:
        """Adds one drawn instance, by default of any types that the signature allows."""
        draw, fields = builder.draw, self.op.operand_fields
        order = sorted(fields, key=lambda field: isinstance(field.constraint, Derived))
        # The operand drawn first continues the chain of ops, so at times let that be another.
        if len(order) > 1 and order[0].constraint is order[1].constraint and draw.chance(0.3):
            order[:2] = order[1], order[0]
        bindings: Bindings = {}
        values: dict[ValueField[Any], list[Value]] = {field: [] for field in fields}
        for field in order:
            for _ in range(_draw_count(builder, field)):
                values[field].append(builder.value(field.constraint.given(bindings)))
                bindings[field.constraint] = values[field][-1].type
        # A verifier may allow few of the result types and attributes that go with these operands.
        for _ in range(_TRIES_FOR_A_VERIFIER if self._is_checked else 0):
            with suppress(Discard):
                return self._on(builder, list(values.values()), dict(bindings))
        return self._on(builder, list(values.values()), bindings)

    def _on(self, builder: Builder, operands: list[list[Value]], bindings: Bindings) -> Operation:
        types = []
        for field in self.op.result_fields:
            for _ in range(_draw_count(builder, field)):
                types.append(field.constraint.given(bindings).draw(builder))
                bindings[field.constraint] = types[-1]
        return self.emit(builder, operands, types)

    def instance(
        self,
        builder: Builder,
        operands: Sequence[Value | Sequence[Value] | None],
        result_types: Sequence[Type],
        attributes: Mapping[str, Attribute] | None = None,
        regions: Sequence[Region] = (),
    ) -> Operation:
        """Does the work of `emit`, which goes through the op since a user may override it."""
        if not builder.knows(self.name):
            raise Discard
        groups = as_groups(operands)
        chosen = dict(attributes or {})
        for field in self.op.attribute_fields:
            if field.name in chosen or not field.kind.options:
                continue
            if field.default is REQUIRED or (
                builder.accepts(self.name, field.name) and builder.draw.chance(0.4)
            ):
                chosen[field.name] = builder.draw.pick(field.kind.options)
        if (
            not self.op.has_only_single_operands
            and sum(f.count != "one" for f in self.op.operand_fields) > 1
        ):
            chosen[SEGMENTS] = IntArrayAttr(tuple(map(len, groups)), I32)
        flat = [value for group in groups for value in group]
        if self._is_checked:
            try:
                self.op(Operation(self.name, flat, result_types, chosen, regions)).check()
            except Unsupported:
                raise Discard from None
        return builder.emit(self.name, flat, result_types, chosen, regions)

    @property
    def _is_checked(self) -> bool:
        """Most generators of built-in ops draw only what is valid."""
        return self.is_checked or not self.op.is_valid.__module__.startswith("foldcheck.")


def _draw_count(builder: Builder, field: ValueField[Any]) -> int:
    if field.count == "one":
        return 1
    return builder.draw.pick((0, 1) if field.count == "optional" else (1, 2, 2, 3, 3, 4, 5))


def declaration(name: str) -> type[Op]:
    """That of a built-in op."""
    op = registry.lookup(name)
    assert op, f"{name} is not declared"
    return op


@cache
def _load(dialect: str) -> None:
    """A dialect whose signatures say all has no generators."""
    if spec := find_spec(f"foldcheck.strategies.dialects.{dialect}"):
        import_module(spec.name)
        for module in iter_modules(spec.submodule_search_locations or ()):
            import_module(f"{spec.name}.{module.name}")


def generator_of(op: type[Op]) -> Generator:
    """That of the nearest class of `op` that has one. A dialect's generators load on first use."""
    if op not in _bound:
        for base in filter(registry.is_built_in, op.__mro__):
            _load(base.__module__.split(".")[2])
        nearest = next(filter(None, map(_generators.get, op.__mro__)), Generator)
        _bound[op] = nearest(op)
    return _bound[op]


def can_generate(op: type[Op]) -> bool:
    if not op.generated:
        return False
    if _overrides_generate(op):
        return True
    generator = generator_of(op)
    drawable = all(f.kind.options or f.default is not REQUIRED for f in op.attribute_fields)
    by_signature = drawable and not op.region_fields and not op.terminator
    return generator.generated and (by_signature or _overrides_generate(type(generator)))


def is_drawn_by_signature(op: type[Op]) -> bool:
    """Whether any instance that fits the op's fields is one that could be drawn."""
    own = type(generator_of(op))
    is_custom = _overrides_generate(op) or _overrides_generate(own)
    has_own_emit = sum("emit" in vars(base) for base in op.__mro__) > 1
    return not (is_custom or has_own_emit or own.instance is not Generator.instance)


def _overrides_generate(cls: type) -> bool:
    return sum("generate" in vars(base) for base in cls.__mro__) > 1
