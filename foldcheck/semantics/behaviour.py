"""All that a function does on unknown arguments, as one value."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from foldcheck.errors import Unsupported
from foldcheck.ir import Operation
from foldcheck.reasons import Reading
from foldcheck.semantics.control.forks import concurrently, same_accesses
from foldcheck.semantics.execution import Execution
from foldcheck.semantics.function_attributes import (
    OF_ARGUMENTS,
    OF_RESULTS,
    has_a_mode,
    is_null_valid,
    is_one_of_a_group,
    is_plain_function,
    readable_results,
    trusting,
)
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.memory.views import MemRef, blocks_in
from foldcheck.semantics.monotony import INDIRECT_CALLS
from foldcheck.semantics.own_attributes import hold_to_attributes, is_free_to_access, watched
from foldcheck.semantics.trace import Event
from foldcheck.terms import FALSE, TRUE, Datum, Term, any_of


class Behaviour(NamedTuple):
    """A trace of `events`, and then one ending, for each input and choice.

    The run is `undefined`; or else it `returns`, with its `results` and `memory`; or it `diverges`;
    or it was not followed; or it stopped at its last event. `hazards` say where it would also be
    undefined under a stricter reading, in each epoch. `run` builds the lanes that nobody has asked
    for yet.
    """

    run: Execution
    arguments: Sequence[Datum]
    events: Sequence[Event]
    undefined: Term
    hazards: dict[tuple[Reading, Term], Term]
    diverges: Term
    returns: Term
    results: Sequence[Datum]
    memory: Memory | None

    @property
    def not_followed(self) -> Term:
        """It may grow while lanes are built."""
        return any_of([cut.when for cut in self.run.record.cuts])


def behaviour_of(run: Execution, arguments: Sequence[Datum] | None = None) -> Behaviour:
    """Runs the function, on unknown arguments unless some are given."""
    function, type = run.program.function, run.program.type
    if arguments is None:
        arguments = [run.unknown(v.type, n) for n, v in enumerate(run.program.entry.arguments)]
    if run.stance.is_lenient:
        arguments, undeclared = arguments[: len(type.inputs)], arguments[len(type.inputs) :]
        trusted = trusting(run, function, OF_ARGUMENTS, arguments)
        trusted += map(partial(_unseen, run), undeclared)
    else:
        trusted = trusting(run, function, OF_ARGUMENTS, arguments)
    trusted = watched(run, trusted)
    is_plain = is_plain_function(function, for_a_witness=run.stance.is_lenient)
    if not is_plain:
        with concurrently(run, function.name):
            results = run.run_foreign_function(trusted)
    elif not run.stance.is_witness and _may_meet_its_group(run):
        run.is_foreign = True
        with concurrently(run, function.name):
            results = run.run_function(function, trusted)
    elif run.stance.is_lenient or is_free_to_access(run.program):
        results = run.run_function(function, trusted)
    else:
        # An attribute such as `llvm.noalias` speaks of what the function accesses.
        with same_accesses(run, function.name):
            results = run.run_function(function, trusted)
    if len(results) != len(type.results):
        if run.alive is not FALSE:
            raise Unsupported("the function does not return the values that it declares")
        results = [run.poison(each) for each in type.results]
    if OF_RESULTS in function.attributes:
        results = trusting(run, function, OF_RESULTS, results)
        for block in blocks_in([results[n] for n in sorted(readable_results(function))]):
            # The stack is gone by the time that the caller has the pointer.
            run.perhaps_undefined_if(run.memory.is_on_stack(block), Reading.LIVE_MEMORY)
    if function.name == "llvm.func":
        hold_to_attributes(run, trusted, results)
        if run.stance.is_excusing and has_a_mode(function):
            run.note_undefined(TRUE)
    if not run.is_pure and is_null_valid(function):
        raise Unsupported("a null pointer that is valid has no meaning")
    for block in () if run.is_pure else blocks_in(results):
        run.memory.note_sharing(run, block)
    hazards: dict[tuple[Reading, Term], list[Term]] = {}
    for reading, condition, epoch in run.hazards:
        hazards.setdefault((reading, epoch), []).append(condition)
    memory = None
    if not run.is_pure:
        memory = run.memory.copy()
        # Another op's region may be run in a frame that goes on, as a recipe's is.
        if is_plain or run.stance.is_excusing:
            memory.leave_scope()
    return Behaviour(
        run,
        arguments,
        () if memory is None else run.trace.events,
        any_of(run.undefined),
        {key: any_of(conditions) for key, conditions in hazards.items()},
        run.diverges,
        run.alive,
        results,
        memory,
    )


def _may_meet_its_group(run: Execution) -> bool:
    """Only a call, or an op with no meaning, can tell which other threads run it too."""
    program = run.program

    def is_seen(op: Operation) -> bool:
        declared = run.scenario.options.declaration(op)
        is_known = declared is not None and (declared.terminator or run.has_meaning(op))
        return is_known and op.name not in INDIRECT_CALLS

    return is_one_of_a_group(program) and (
        bool(program.symbols) or not all(map(is_seen, program.function.walk()))
    )


def _unseen(run: Execution, datum: Datum) -> Datum:
    """What stands in a witness for an argument that no caller gives, such as a kernel's buffer."""
    if not isinstance(datum, MemRef):
        raise Unsupported("the function's body has more arguments than its type")
    layout = datum.offset, datum.shape, datum.strides
    made = run.memory.allocate(run, datum.element, *layout, None, on_stack=True)
    run.memory.exposed += (made.block,)
    return made
