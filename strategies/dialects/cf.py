"""Generators for `cf`: graphs of blocks with forks, joins, cycles and dead blocks."""

from collections.abc import Sequence

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.cf import branches
from foldcheck.ir import (
    I1,
    I32,
    Attribute,
    Block,
    IntArrayAttr,
    Operation,
    Value,
    dense_attr,
    types_of,
    vector_type,
)
from foldcheck.semantics.constraints import is_integer
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.strategies.dialects.builtin import add_graph_region, make_use_def_cycle
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands import control
from foldcheck.strategies.operands.parts import block_of, comparison, shuffled
from foldcheck.strategies.operands.values import defined

_SUCCESSORS = {"cf.br": (1,), "cf.cond_br": (2,), "cf.switch": (3, 2, 1, 4)}
_USUAL = ("cf.br", "cf.br", "cf.br", "cf.cond_br", "cf.cond_br", "cf.cond_br", "cf.switch")


def add_branches(builder: Builder, first: str) -> Operation:
    """Adds a graph that starts with the terminator `first`, in a region that may hold one."""
    # An op that is its own operand may cost an engine seconds, so it is rare.
    if builder.draw.below(400) == 399 and builder.knows("builtin.module"):
        return add_graph_region(builder)
    control.require_room(builder)
    if builder.depth == 0:
        return add_graph(builder, first)
    if not builder.knows("scf.execute_region"):
        raise Discard
    with builder.inside(Block()) as body:
        add_graph(builder, first)
        values = control.carried(builder)
        builder.emit("scf.yield", values)
    return builder.emit("scf.execute_region", (), types_of(values), regions=[body])


def add_graph(builder: Builder, first: str | None = None) -> Operation:
    """Ends the current block with a branch, and goes on in the graph's last block."""
    start = len(builder.region)
    branch = _Graph(builder, first).build(0)
    if builder.draw.chance(0.2):
        # A driver visits blocks as they are listed, which decides what rule comes first.
        builder.region[start:-1] = shuffled(builder.draw, builder.region[start:-1])
    return branch


class _Graph:
    """Block 0 is the current one. The last has no edge, and is always reached."""

    def __init__(self, builder: Builder, first: str | None) -> None:
        self.builder = builder
        draw = builder.draw
        self.last = draw.pick((2, 1, 2, 3, 3, 4))
        self.names = [first or draw.pick(_USUAL), *(draw.pick(_USUAL) for _ in range(1, self.last))]
        self.has_cycles = draw.chance(0.4)
        self.targets = [self._draw_targets(number) for number in range(self.last)]
        if self.has_cycles and self.last > 2 and draw.chance(0.5):
            # The loop that lowerings make: a head that tests, and a body that jumps back.
            head = draw.integer(1, self.last - 2)
            self.names[head : head + 2] = "cf.cond_br", "cf.br"
            self.targets[head : head + 2] = [head + 1, head + 2], [head]
        self.values = control.carried(builder)
        types = types_of(self.values)
        self.blocks = [block_of(types[: draw.pick((3, 3, 1, 0))]) for _ in range(self.last + 1)]
        self.parents = self._dominators()
        self.conditions: dict[int, Value] = {}

    def _draw_targets(self, number: int) -> list[int]:
        draw = self.builder.draw
        count = draw.pick(_SUCCESSORS[self.names[number]])
        targets = [number + 1 if draw.chance(0.6) else draw.integer(number + 1, self.last)]
        targets += [draw.integer(number + 1, self.last) for _ in range(1, count)]
        # A cycle mostly has a block that can leave it.
        heads = [n for n in range(1, number + 1) if count > 1 or self.names[n] != "cf.br"]
        if self.has_cycles and number and draw.chance(0.6 if heads else 0.05):
            targets[0] = draw.pick(heads or range(1, number + 1))
        if self.has_cycles and count > 1 and number and draw.chance(0.7):
            targets[-1] = self.last
        return targets

    def _reached(self, without: int) -> list[int]:
        found = [0]
        for number in found:
            onward = self.targets[number] if number < self.last else ()
            found += [n for n in dict.fromkeys(onward) if n != without and n not in found]
        return found

    def _dominators(self) -> dict[int, int]:
        """The nearest block that all paths to each pass through. Block 0, if there is no path."""
        if self.last not in self._reached(-1):
            self.targets[0][-1] = self.last
        reached, parents = self._reached(-1), dict.fromkeys(range(1, self.last + 1), 0)
        for number in reached[1:]:
            others = self._reached(number)
            parents |= {n: number for n in reached if n not in others and n != number}
        return parents

    def _dominates(self, number: int, block: int) -> bool:
        while block not in (0, number):
            block = self.parents[block]
        return block == number

    def _leads_out(self, number: int) -> bool:
        return self._dominates(number, self.last)

    def build(self, number: int) -> Operation:
        builder = self.builder
        own = self.blocks[number].arguments if number else self.values
        if number and not builder.draw.chance(0.3):
            # A graph drawn here goes into a region of its own, which keeps these blocks whole.
            builder.depth += 1
            control.fill(builder)
            builder.depth -= 1
        if number not in self._reached(-1) and builder.draw.chance(0.03):
            make_use_def_cycle(builder, self.blocks[number])
        terminator = self._terminator(number, own)
        children = [child for child, parent in self.parents.items() if parent == number]
        for child in sorted(children, key=self._leads_out):
            if not self._leads_out(child):
                with builder.inside(self.blocks[child], builder.region):
                    self.build(child)
                continue
            builder.continue_in(self.blocks[child])
            if child != self.last:
                self.build(child)
        return terminator

    def _terminator(self, number: int, own: Sequence[Value]) -> Operation:
        builder, name, targets = self.builder, self.names[number], self.targets[number]
        draw = builder.draw
        is_dead_end = number and not self._leads_out(number) and number not in self.parents.values()
        if is_dead_end and draw.chance(0.04) and builder.knows("ub.unreachable"):
            return builder.emit("ub.unreachable")
        given = [self._arguments(number, target, own) for target in targets]
        flat = [value for values in given for value in values]
        successors = [self.blocks[target] for target in targets]
        if name == "cf.br":
            return builder.emit(name, flat, successors=successors)
        sizes = (1, len(given[0]), len(flat) - len(given[0]))
        attributes: dict[str, Attribute] = {SEGMENTS: IntArrayAttr(sizes, I32)}
        if name == "cf.cond_br":
            guard = self.conditions.get(self.parents.get(number, -1))
            flag = guard if guard and draw.chance(0.3) else self._condition(own)
            self.conditions[number] = flag
        else:
            flag = defined(builder, control.FixedInteger)
            if self.has_cycles and number:
                flag = builder.argument(flag.type)
            cases = draw.permutation(4)[: len(targets) - 1]
            attributes["case_operand_segments"] = IntArrayAttr(tuple(map(len, given[1:])), I32)
            if cases:
                attributes["case_values"] = dense_attr(cases, vector_type([len(cases)], flag.type))
        return builder.emit(name, [flag, *flat], (), attributes, successors=successors)

    def _condition(self, own: Sequence[Value]) -> Value:
        builder = self.builder
        counters = [v for v in own if is_integer(v.type)]
        if self.has_cycles and own is self.values and builder.draw.chance(0.3):
            # Folding it cuts a part of the graph off, where a cycle keeps each block in use.
            return builder.constant(I1, builder.draw.below(2))
        if not self.has_cycles or own is self.values or builder.draw.chance(0.1):
            return control.condition(builder)
        if not counters or builder.draw.chance(0.25):
            return builder.argument(I1)
        limit = builder.argument(counters[0].type)
        predicate = builder.draw.pick(control.STILL_BELOW)
        return comparison(builder, counters[0], limit, predicate)

    def _arguments(self, number: int, target: int, own: Sequence[Value]) -> list[Value]:
        builder, count = self.builder, len(self.blocks[target].arguments)
        head = self.blocks[target].arguments if self._dominates(target, number) else ()
        values = [*head, *[*own, *self.values[len(own) :]][len(head) :]][:count]
        if head and is_integer(head[0].type) and builder.draw.chance(0.7):
            return [control.stepped(builder, head[0]), *control.passed_on(builder, values[1:])]
        return control.passed_on(builder, values) if builder.draw.chance(0.4) else values


class Jump(Generator, of=branches.Jump):
    def generate(self, builder: Builder) -> Operation:
        return add_branches(builder, self.name)


class Assert(Generator, of="cf.assert"):
    def generate(self, builder: Builder) -> Operation:
        return control.assertion(builder)
