"""Draws near misses of any function, and sweeps the constants of a small one.

A mutant need not be valid. The engine refuses those that are not.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache, partial
from random import Random

from foldcheck.dialects import Discard, Draw, Op
from foldcheck.ir import FloatType, Program, is_constant
from foldcheck.ir.modules import MODULES
from foldcheck.semantics import registry
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.editor import Editor, Kit
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.lone_ops import LoneOp
from foldcheck.strategies.mentions import Mentions
from foldcheck.strategies.mutations import attributes, operands, structure, types
from foldcheck.strategies.mutations.corners import Corner, Mutation
from foldcheck.strategies.mutations.mutant import Mutant
from foldcheck.strategies.near_values import small_types
from foldcheck.strategies.neighbours import cuts, random_edit
from foldcheck.strategies.value_sweeps import formats, sweep

_OF_WIRING: tuple[Mutation, ...] = (
    operands.twin_producer,
    operands.other_operand,
    operands.round_trip,
)
_CAUTIOUS: tuple[Mutation, ...] = (
    *[operands.other_constants] * 4,
    *[operands.related_constant, types.other_element, attributes.other_flag] * 3,
    *[attributes.other_indexing] * 4,
    *[operands.other_operand, operands.to_constant] * 2,
    *(operands.other_lane, operands.to_argument, operands.to_poison, operands.twin_producer),
    *(attributes.other_op, operands.to_edge, operands.round_trip, operands.shared_leaves),
)
"""After these, a built-in op that still fits its declaration is valid."""
_MUTATIONS = (
    *_CAUTIOUS,
    *[attributes.other_numbers, types.other_extent] * 4,
    *[types.other_rank, structure.new_producer] * 2,
    *(structure.sibling_producer, structure.guarded, structure.other_block_order),
)
_BENDS = (
    *_OF_WIRING,
    operands.twin_producer,
    operands.related_constant,
    operands.other_constants,
    attributes.other_flag,
    operands.to_edge,
    operands.to_neutrals,
    operands.to_neutrals,
    operands.to_argument,
    operands.shared_leaves,
    operands.shared_leaves,
)
_MAX_OPS_TO_GROW, _MAX_OPS_TO_TRIM, _TRIES_TO_TRIM = 8, 24, 3


def near_misses(
    program: Program,
    draw: Draw,
    grammar: Grammar,
    among: Sequence[Mutation] = _MUTATIONS,
    most: int = 3,
) -> Program:
    """`program` with one to `most` free changes. Raises `Discard` if none could be made."""
    mutant, changes = Mutant(program, draw, grammar), min(most, draw.pick((1, 1, 1, 2, 2, 3)))
    for _ in range(4 * changes):
        with suppress(Discard):
            draw.pick(among)(mutant)
            if (changes := changes - 1) == 0:
                break
    if mutant.program.same_as(program):
        raise Discard
    return _without_unused_constants(mutant.program)


def _without_unused_constants(program: Program) -> Program:
    ops = program.entry.operations
    used = {value for op in program.function.walk() for value in op.operands}
    ops[:] = [op for op in ops if not (is_constant(op) and used.isdisjoint(op.results))]
    return program


class Mutator:
    """It learns which decisions of a generator fit, so each task has its own and runs repeat.

    Unless its mutants are `verified`, it changes no shape or list, and leaves a user's ops to their
    generators: only those may know what is valid.
    """

    def __init__(self, grammar: Grammar, random: Random, *, verified: bool) -> None:
        self._grammar, self._random, self._is_verified = grammar, random, verified
        self._mutations = _MUTATIONS if verified else _CAUTIOUS
        self._draw = SeededDraw(random.getrandbits(64))
        self._kits: dict[str, Kit] = {}

    def mutant(self, program: Program) -> Program:
        self._draw.choices.clear()
        if self._draw.chance(0.35):
            with suppress(Discard):
                return self.grown(program, edits=self._draw.pick((1, 1, 2)))
        return self._near(program, self._mutations)

    def _near(self, program: Program, among: Sequence[Mutation], most: int = 3) -> Program:
        if self._is_free(program):
            return near_misses(program, self._draw, self._grammar, among, most)
        return self.grown(program, 1)

    def _is_free(self, program: Program) -> bool:
        declared = (registry.lookup(op.name) for op in program.function.walk())
        return self._is_verified or all(not cls or registry.is_built_in(cls) for cls in declared)

    def cornered(self, program: Program, corner: Corner) -> Program:
        if not (self._is_verified or (corner.is_cautious and self._is_free(program))):
            raise Discard
        mutant = Mutant(program, self._draw, self._grammar)
        corner.change(mutant)
        if mutant.program.same_as(program):
            raise Discard
        return _without_unused_constants(mutant.program)

    def only_one(self, program: Program, name: str) -> Program:
        """With one op of this name, and what feeds it."""
        return self.cornered(program, Corner(partial(structure.only_one, name=name)))

    def plain(self, program: Program) -> Program:
        """With slices that start at 0 and step by 1."""
        return self.cornered(program, Corner(attributes.plain_slices, is_cautious=False))

    def tree(self, chain: Program) -> Program:
        """With a second producer, an operand that is used again, or a way back."""
        return self._near(chain, _OF_WIRING)

    def bent(self, program: Program, liked: Sequence[type[Op]]) -> Program:
        """One step toward what a rule may ask for: other wiring, a constant, or one of `liked`."""
        kind, ops = self._draw.below(10), program.entry.operations
        if self._is_verified and ops[-1].successors and self._draw.chance(0.5):
            return self._near(program, [structure.other_block_order])
        if self._is_verified and any(op.regions for op in ops[-2:]) and self._draw.chance(0.15):
            return self._near(program, [structure.guarded])
        if kind >= 8:
            # On a few bits, any constant is likely to be the one that a rule asks for.
            editor = Editor(self._kit(program), self._draw, program)
            editor.retype(small_types(editor, 2))
            return self._near(editor.finish(), [operands.other_constants, operands.to_constant])
        if kind < 2:
            return self.grown(program, 1, liked)
        return self._near(program, self._mutations if kind < 4 else _BENDS)

    def twinned(self, program: Program) -> Program:
        """With one producer for two operands of an op."""
        siblings = [structure.sibling_producer] * self._is_verified
        return self._near(program, [operands.twin_producer, *siblings], most=1)

    def fed_by(self, program: Program, liked: Sequence[type[Op]], user: str) -> Program:
        """With one of `liked` as a new producer for the op named `user`."""
        if not self._is_verified:
            return self.grown(program, 1, liked)
        mutant = Mutant(program, self._draw, self._grammar)
        structure.new_producer(mutant, liked, user)
        return _without_unused_constants(mutant.program)

    def leaning_to(self, program: Program, liked: Sequence[type[Op]]) -> Program:
        """With some of `liked` in the place of ops that take the same."""
        return self._near(program, [partial(attributes.other_op, liked=liked)])

    def grown(self, program: Program, edits: int, liked: Sequence[type[Op]] = ()) -> Program:
        """With ops that their generators have drawn in, most often those that are `liked`."""
        editor = Editor(self._kit(program, liked), self._draw, program)
        for _ in range(edits):
            random_edit(editor)
        return editor.finish()

    def trimmed(self, program: Program, name: str) -> Program:
        """With fewer ops around the one named `name`, so that later changes hit what matters."""
        kit = self._kit(program, most=_MAX_OPS_TO_TRIM)
        if cls := registry.lookup(name):
            kit.op = cls
        for _ in range(_TRIES_TO_TRIM):
            editor = Editor(kit, self._draw, program)
            before = len(editor.ops)
            with suppress(Discard):
                self._draw.pick([*cuts(editor, narrows=False)])(editor)
                shorter = editor.finish()
                if sum(not is_constant(op) for op in shorter.entry.operations[:-1]) < before:
                    return shorter
        raise Discard

    def sweep(self, program: Program) -> Iterator[Program]:
        """A lone op's identities, a float chain's formats, or another's constants and flags.

        Those take all values at small widths, and related ones at large widths.
        """
        with suppress(Discard):
            kit = self._kit(program)
            if sum(not is_constant(op) for op in program.entry.operations[:-1]) == 1:
                yield from filter(None, LoneOp(program, kit, self._draw).programs())
            elif any(isinstance(type, FloatType) for type in types.types_in(program)):
                yield from filter(None, formats(program, kit, self._draw, self._random))
            else:
                yield from filter(None, sweep(program, kit, self._draw, self._random))

    def _kit(
        self, program: Program, liked: Sequence[type[Op]] = (), most: int = _MAX_OPS_TO_GROW
    ) -> Kit:
        function = program.function
        names = [op.name for op in program.entry.operations[:-1] if not is_constant(op)]
        own = [cls for cls in map(registry.lookup, names) if cls and can_generate(cls)]
        is_plain = function.name == "func.func" and MODULES not in function.attributes
        if not (is_plain and own and len(names) <= most):
            raise Discard
        dialect = own[-1].name.partition(".")[0]
        if dialect not in self._kits:
            self._kits[dialect] = copy(_kit_of(dialect, self._grammar))
            self._kits[dialect].choices = {}
        kit = copy(self._kits[dialect])
        kit.op, kit.named = own[-1], [*(liked or kit.classes.values())]
        return kit


@lru_cache(maxsize=64)
def _kit_of(dialect: str, grammar: Grammar) -> Kit:
    ops = [op for op in registry.all_ops(dialect) if can_generate(op) and grammar.knows(op.name)]
    if not ops:
        raise Discard
    return Kit(ops[0], ops, grammar, Mentions())
