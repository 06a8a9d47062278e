"""Edits a copy of a flat program, and keeps each op to what its generator could have made.

An op that is drawn from its signature may be changed in any way that the signature allows. One with
a `generate` of its own may have rules that nothing else states, so it is only ever drawn again.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from enum import IntEnum, auto

from foldcheck.dialects import Constraint, Discard, Draw, Op
from foldcheck.ir import POISON, Attribute, Operation, Program, Type, Value, is_constant
from foldcheck.ir.declarations import stored
from foldcheck.ir.retyping import Retype, converted_constant
from foldcheck.protocol.constants import constant_of
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.constant_values import has_constants
from foldcheck.strategies.draws import Retraced, SeededDraw
from foldcheck.strategies.generator import can_generate, is_drawn_by_signature
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.mentions import Mentions

Place = tuple[Operation, int]
"""An op, and the number of one of its operands."""
_Rank = Callable[[Operation], Sequence[bool]]
_TRIES = 10
_SAMPLES = 12


class Fidelity(IntEnum):
    """How much of an op stays when it is drawn again."""

    LOOSE = auto()
    """Some operand."""
    OPERANDS = auto()
    """All operands, if it can be."""
    CLOSE = auto()
    """The attributes too."""
    EXACT = auto()
    """As `CLOSE`, and it fails if an operand is lost."""


def _likenesses(op: Operation, types: Sequence[Type]) -> list[Hashable]:
    """The closest first. `types` stand for those of its results."""
    plain = op.name, len(op.operands), frozenset(op.attributes.items())
    return [(plain, *types), plain, plain[:2]]


class Kit:
    """What the edits around one op draw on. `mentions` are those of the op's rules.

    `never_empty` names the ops whose variadic operands must keep a value.
    """

    def __init__(
        self, op: type[Op], others: Sequence[type[Op]], grammar: Grammar, mentions: Mentions
    ) -> None:
        self.op, self.grammar, self.numbers = op, grammar, mentions.numbers
        self.classes = {each.name: each for each in (*others, op) if can_generate(each)}
        self.named = [c for c in self.classes.values() if c is op or mentions.has_op(c.name)]
        self.free = {name for name, c in self.classes.items() if is_drawn_by_signature(c)}
        self.never_empty: set[str] = set()
        self.choices: dict[Hashable, Sequence[int]] = {}
        """What generators decided, by the likenesses of the ops that came of it."""
        self._pinned: dict[str, set[int]] = {}

    def is_pinned(self, name: str, operand: int) -> bool:
        """Whether the op's generator always makes it itself, such as a constant in range."""
        if name not in self._pinned:
            # The answer outlives this task, so it neither uses nor changes what that has learned.
            made, taken, fresh = set[int](), set[int](), copy(self)
            fresh.choices = {}
            for seed in range(_SAMPLES if name in self.classes.keys() - self.free else 0):
                with suppress(Discard):
                    editor = Editor(fresh, SeededDraw(seed))
                    for n, value in enumerate(self.classes[name].generate(editor).operands):
                        is_made = value.owner and value not in editor.supplied
                        (made if is_made else taken).add(n)
            self._pinned[name] = made - taken
        return operand in self._pinned[name]


class Editor(FunctionBuilder):
    """`ops` leaves out constants. What `results` does not need is dropped in the end.

    While an op is drawn, it is offered the values that are wished for as its operands.
    """

    def __init__(self, kit: Kit, draw: Draw, program: Program | None = None) -> None:
        super().__init__(kit.grammar, draw)
        self.kit, self._source = kit, draw
        self.results: list[Value] = []
        self.supplied: list[Value] = []
        self._wishes: list[Value] = []
        self._liked: Sequence[Type] = ()
        if program:
            self._load(program)

    def _load(self, program: Program) -> None:
        if len(program.function.regions[0]) > 1:
            raise Discard
        *body, end = program.entry.operations
        copies = {value: self.argument(value.type) for value in program.entry.arguments}
        for op in body:
            if len(op.results) == 1 and (constant := constant_of(op.result)):
                copies[op.result] = self.constant(constant.type, constant.attribute)
            else:
                self.ops.append(op.clone(copies))
        self.results = [copies[value] for value in end.operands]
        self.symbols = dict(program.symbols)
        self.elements = list(dict.fromkeys(value.type.element for value in self.values()))

    @property
    def ops(self) -> list[Operation]:
        return self.entry.operations

    def values(self, user: Operation | None = None) -> list[Value]:
        """Those that `user` can see, or all."""
        earlier = self.ops[: self.ops.index(user)] if user else self.ops
        return [*self.leaves, *(value for op in earlier for value in op.results)]

    def places(self) -> list[Place]:
        """The operands that any value of their type may take."""
        places = [(op, n) for op in self.ops for n in range(len(op.operands))]
        return [(op, n) for op, n in places if not self.kit.is_pinned(op.name, n)]

    def replace(self, changes: Mapping[Value, Value]) -> None:
        for op in (inner for outer in self.ops for inner in (outer, *outer.walk())):
            op.operands = [changes.get(value, value) for value in op.operands]
        self.results = [changes.get(value, value) for value in self.results]

    def value(self, wanted: Constraint | Type) -> Value:
        fits = wanted.accepts if isinstance(wanted, Constraint) else lambda type: type is wanted
        # Only the generator's own decisions are retraced.
        own, self.draw = self.draw, self._source
        self.supplied.append(self._wish(lambda value: fits(value.type)) or self._any(wanted, fits))
        self.draw = own
        return self.supplied[-1]

    def _any(self, wanted: Constraint | Type, fits: Callable[[Type], bool]) -> Value:
        liked = [*filter(fits, self._liked)]
        if liked and self.draw.chance(0.8):
            type = self.draw.pick(liked)
        else:
            type = wanted.draw(self) if isinstance(wanted, Constraint) else wanted
        is_constant = has_constants(type) and self.draw.chance(0.3)
        return self.constant(type) if is_constant else self.argument(type)

    def existing(self, accepts: Callable[[Value], bool]) -> Value | None:
        found = self._wish(accepts)
        self.supplied += filter(None, [found])
        return found

    def _wish(self, accepts: Callable[[Value], bool]) -> Value | None:
        found = next(filter(accepts, self._wishes), None)
        if found:
            self._wishes.remove(found)
        return found

    def element(self, accepts: Callable[[Type], bool]) -> Type:
        types = [value.type for value in self._wishes[:1]] or self._liked
        liked = [type.element for type in types if accepts(type.element)]
        if liked and self._source.chance(0.8):
            return self._source.pick(liked)
        return super().element(accepts)

    def attempts(
        self,
        cls: type[Op],
        wishes: Sequence[Value],
        liked: Sequence[Type],
        tries: int,
        likenesses: Sequence[Hashable] = (),
    ) -> Iterator[tuple[Operation, list[Operation]]]:
        """Valid instances that are in no block yet, each with all the ops that it took to make.

        The first retrace the decisions that have led to these `likenesses` before.
        """
        ops, region, known = self.ops, self.region, self.kit.choices
        plans = [known[likeness] for likeness in likenesses if likeness in known]
        for plan in [*plans, *[()] * (tries - len(plans))]:
            self.draw = draw = Retraced(self._source, plan)
            self._wishes, self._liked = list(wishes), liked
            self.entry.operations, self.visible, self.unused = [], [], []
            self.block, self.region = self.entry, [self.entry]
            try:
                op, made, is_flat = cls.generate(self), self.ops, len(self.region) == 1
            except Exception:  # A generator may never have met such operands.
                continue
            finally:
                self.entry.operations, self.block, self.region = ops, self.entry, region
                self.draw = self._source
            if is_flat and self.is_valid(op):
                types = [value.type for value in op.results]
                known.update(dict.fromkeys(_likenesses(op, types), draw.choices))
                yield op, made

    def insert(
        self,
        cls: type[Op],
        user: Operation | None,
        wishes: Sequence[Value],
        liked: Sequence[Type],
        rank: _Rank,
        likenesses: Sequence[Hashable] = (),
    ) -> Operation:
        """The best of a few instances, placed before `user`. It passes the first test of `rank`."""
        ranked = []
        for op, made in self.attempts(cls, wishes, liked, _TRIES, likenesses):
            ranked.append((tuple(rank(op)), op, made))
            if all(ranked[-1][0]):
                break
        if not ranked or not (best := max(ranked, key=lambda entry: entry[0]))[0][0]:
            raise Discard
        at = self.ops.index(user) if user else len(self.ops)
        self.ops[at:at] = best[2]
        return best[1]

    def redraw(
        self,
        old: Operation,
        fidelity: Fidelity,
        types: Sequence[Type] = (),
        cls: type[Op] | None = None,
    ) -> None:
        """Puts another instance in the place of `old`, with results of these `types` if it can.

        The users of results that change type are drawn again too.
        """
        cls = cls or self.kit.classes.get(old.name)
        if cls is None:
            raise Discard
        wishes = [v for n, v in enumerate(old.operands) if not self.kit.is_pinned(old.name, n)]
        uses = [value for op in self.ops for value in op.operands]
        needed = max((n + 1 for n, value in enumerate(old.results) if value in uses), default=0)

        def rank(op: Operation) -> list[bool]:
            given = [v for n, v in enumerate(op.operands) if not self.kit.is_pinned(op.name, n)]
            takes_all = sorted(map(id, given)) == sorted(map(id, wishes))
            return [
                len(op.results) >= needed and (takes_all or fidelity is not Fidelity.EXACT),
                not wishes or any(value in wishes for value in given),
                takes_all or fidelity is Fidelity.LOOSE,
                not types or [value.type for value in op.results] == list(types),
                fidelity < Fidelity.CLOSE or op.attributes == old.attributes,
            ]

        likenesses = _likenesses(old, types) if fidelity >= Fidelity.CLOSE else ()
        new = self.insert(cls, old, wishes, types, rank, likenesses)
        if fidelity is not Fidelity.LOOSE and self._may_take(new, old.operands):
            new.operands = old.operands
        self.ops.remove(old)
        self.results = [value for value in self.results if value.owner is not old or needed]
        self.results = [v for v in self.results if v not in old.results[len(new.results) :]]
        self.results += [] if needed else new.results
        changes = dict(zip(old.results, new.results, strict=False))
        self.replace(changes)
        self._refit([value for was, value in changes.items() if was.type is not value.type])

    def _may_take(self, op: Operation, values: Sequence[Value]) -> bool:
        return op.name in self.kit.free and [v.type for v in op.operands] == [
            v.type for v in values
        ]

    def _refit(self, changed: Sequence[Value]) -> None:
        for op in list(self.ops):
            if op in self.ops and any(value in changed for value in op.operands):
                self.refit(op, Fidelity.CLOSE)

    def refit(self, op: Operation, fidelity: Fidelity = Fidelity.EXACT) -> None:
        """Draws `op` again, as like itself as it can be, unless it suits its operands as it is."""
        if not (op.name in self.kit.free and self.is_valid(op)):
            self.redraw(op, fidelity, [value.type for value in op.results])

    def retype(self, retype: Retype) -> None:
        """Gives the arguments and constants other types, and each op those that follow."""
        if any(op.regions for op in self.ops):
            raise Discard
        leaves, self.leaves = self.leaves, []
        self.replace({value: self._retyped(value, retype) for value in leaves})
        self.elements = list(dict.fromkeys(value.type.element for value in self.leaves))
        ops = list(self.ops)
        for op in ops:
            for value in op.results:
                value.type = retype(value.type)
        for op in ops:
            if op in self.ops:
                self.refit(op)

    def _retyped(self, leaf: Value, retype: Retype) -> Value:
        type, constant = retype(leaf.type), constant_of(leaf)
        if not self.vocabulary.elements.allowed(type.element):
            raise Discard
        if constant is None:
            return self.argument(type)
        if constant.is_poison:
            return self.constant(type, POISON)
        storage = stored(type)
        value = converted_constant(constant.attribute, lambda _: storage, self.draw.chance(0.5))
        if not has_constants(type):
            raise Discard
        return self.constant(type, value if getattr(value, "type", None) is storage else None)

    def set_attribute(self, op: Operation, name: str, value: Attribute | None) -> None:
        others = {key: old for key, old in op.attributes.items() if key != name}
        op.attributes = others if value is None else others | {name: value}

    def is_valid(self, op: Operation) -> bool:
        cls = self.kit.classes.get(op.name)
        if cls is None or (op.name not in self.kit.free and cls.is_valid is Op.is_valid):
            return True
        try:
            cls(op).check()
        except Exception:  # A verifier may count on what its op is usually given.
            return False
        return op.name not in self.kit.never_empty or [] not in cls(op).by_field(op.operands)

    def finish(self) -> Program:
        """Raises `Discard` if an op is not valid, or if the kit's own op is gone."""
        results = [value for value in dict.fromkeys(self.results) if value.owner in self.ops]
        live, kept = set(results), []
        for op in reversed(self.ops):
            if not op.results or not live.isdisjoint(op.results):
                kept.append(op)
                live.update(value for inner in (op, *op.walk()) for value in inner.operands)
        self.entry.operations = kept[::-1]
        computing = [op for op in kept if not is_constant(op)]
        if self.kit.op.name not in [op.name for op in kept] or not all(
            map(self.is_valid, computing)
        ):
            raise Discard
        return self.returning(results, live)
