"""Asks Z3 about a query. Its limit is a count of work, so no answer depends on the clock.

The caller may use Z3 too. So this keeps a context of its own and gives each limit to one solver:
`set-option` in SMT-LIB would set it for the whole process. It uses the C interface, since Z3's
Python objects have finalizers and a callback, either of which would lose Ctrl-C.
"""

import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from enum import Enum
from functools import lru_cache, reduce
from typing import Any

from foldcheck.oracles.prove.smtlib import Query
from foldcheck.semantics.deadline import check_deadline, seconds_left


class NoModel(Enum):
    IMPOSSIBLE = "there is none"
    UNDECIDED = "the solver reached its limit"
    SPURIOUS = "a library function was sampled"


_PREPARE = ("simplify", "propagate-values", "solve-eqs")
_BITS = (*_PREPARE, "max-bv-sharing", "bit-blast", "aig", "sat")
_FUNCTIONS = (*_PREPARE, "smt")
_QUANTIFIED = ("simplify", "qe-light", "simplify", "smt")
_FLOATS = ("qffpbv",)
_NO_TIMEOUT = 2**32 - 1
_MEGABYTES = range(120, 251)
"""Past its share of these a tactic gives up. If an allocation failed, Z3 would end the process."""
_EFFORT_PER_MEGABYTE = 1000
_EFFORT_IN_USED_CONTEXT = 20_000
_WATCHED_EFFORT = 100_000
_GRACE_SECONDS = 0.5


class _Thread(threading.local):
    context: Any = None
    held = 0
    """The bytes that this context holds. Z3 counts only those of the whole process."""


_thread = _Thread()


def solve(query: Query, effort: int) -> tuple[int, ...] | NoModel:
    """A value for each of the query's unknowns."""
    tactics: Sequence[str]
    tactics = _FLOATS if "fp" in query.script else _FUNCTIONS if query.has_functions else _BITS
    tactics = _QUANTIFIED if "(forall " in query.script else tactics
    ask = _ask_in_turn if len(query.script) > 2000 else _ask_once
    return ask(query.script, len(query.unknowns), tactics, effort)


def start_afresh() -> None:
    """No later answer depends on an earlier query."""
    _ask_once.cache_clear()
    if _thread.context:
        _drop_context()


def _ask_in_turn(
    script: str, unknowns: int, tactics: Sequence[str], effort: int
) -> tuple[int, ...] | NoModel:
    """What a context has seen sways its search, and so whether a hard query ends in time.

    A new one costs 12 ms. So the used one gets a first try, with a small part of the effort.
    """
    is_swayed = _thread.context and effort > 2 * _EFFORT_IN_USED_CONTEXT
    if is_swayed and not _is_over_integers(script):
        answer = _ask(script, unknowns, tactics, _EFFORT_IN_USED_CONTEXT)
        if answer is not NoModel.UNDECIDED:
            return answer
    if is_swayed or _is_over_integers(script):
        _drop_context()
    return _ask(script, unknowns, tactics, effort)


def _ask(
    script: str, unknowns: int, tactics: Sequence[str], effort: int
) -> tuple[int, ...] | NoModel:
    import z3

    start = z3.Z3_get_estimated_alloc_size()
    share = min(max(_MEGABYTES[0], effort // _EFFORT_PER_MEGABYTE), _MEGABYTES[-1])
    megabytes = share + (max(start - _thread.held, 0) >> 20)
    limits = {"rlimit": effort, "max_memory": megabytes, "timeout": _NO_TIMEOUT}
    is_reusable = False
    try:
        _thread.context = _thread.context or _new_context()
        with _within_deadline(_thread.context) if effort > _WATCHED_EFFORT else nullcontext():
            answer = _check(_thread.context, script, unknowns, tactics, limits)
        _thread.held += z3.Z3_get_estimated_alloc_size() - start
        # A context keeps the memory of its largest query, which would leave none for the next.
        is_reusable = _thread.held >> 20 <= _MEGABYTES[0] // 2
        return answer
    except z3.Z3Exception as error:
        if not re.search(r"resource|canceled|memory", str(error)):
            raise
        return NoModel.UNDECIDED
    finally:
        if not is_reusable:
            _drop_context()


@contextmanager
def _within_deadline(context: Any) -> Iterator[None]:
    """Z3 counts too little of some work, and its own timeout goes by the wall clock."""
    import z3

    end = time.process_time() + max(seconds_left(), 0) + _GRACE_SECONDS
    is_done, was_late = threading.Event(), threading.Event()

    def watch() -> None:
        while not is_done.wait(_GRACE_SECONDS / 4):
            if time.process_time() > end:
                was_late.set()
                z3.Z3_interrupt(context)

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        is_done.set()
        watcher.join()
        if was_late.is_set():
            check_deadline()


def _is_over_integers(script: str) -> bool:
    return " Int)" in script


def _drop_context() -> None:
    import z3

    context, _thread.context, _thread.held = _thread.context, None, 0
    if context:
        z3.Z3_del_context(context)


def _new_context() -> Any:
    import z3

    config = z3.Z3_mk_config()
    for name, value in {"model": "true", "proof": "false", "unsat_core": "false"}.items():
        z3.Z3_set_param_value(config, name, value)
    context = z3.Z3_mk_context_rc(config)
    z3.Z3_del_config(config)
    z3.Z3_set_error_handler(context, 0)
    return context


def _check(
    context: Any, script: str, unknowns: int, tactics: Sequence[str], limits: dict[str, int]
) -> tuple[int, ...] | NoModel:
    import z3

    is_over_integers = _is_over_integers(script)
    with ExitStack() as references:

        def kept(kind: str, handle: Any) -> Any:
            getattr(z3, f"Z3_{kind}_inc_ref")(context, handle)
            references.callback(getattr(z3, f"Z3_{kind}_dec_ref"), context, handle)
            return handle

        tactic = reduce(
            lambda first, then: kept("tactic", z3.Z3_tactic_and_then(context, first, then)),
            [kept("tactic", z3.Z3_mk_tactic(context, name)) for name in tactics],
        )
        params = kept("params", z3.Z3_mk_params(context))
        # The procedure for real closed fields hardly counts its work.
        flags = {"arith.nl.nra": False} if is_over_integers else {}
        for name, flag in {"ctrl_c": False, "model": True, **flags}.items():
            z3.Z3_params_set_bool(context, params, z3.Z3_mk_string_symbol(context, name), flag)
        for name, limit in limits.items():
            z3.Z3_params_set_uint(context, params, z3.Z3_mk_string_symbol(context, name), limit)
        solver = kept("solver", z3.Z3_mk_solver_from_tactic(context, tactic))
        z3.Z3_solver_set_params(context, solver, params)
        z3.Z3_solver_from_string(context, solver, script)
        answer = z3.Z3_solver_check(context, solver)
        if answer != z3.Z3_L_TRUE:
            return NoModel.IMPOSSIBLE if answer == z3.Z3_L_FALSE else NoModel.UNDECIDED
        model = kept("model", z3.Z3_solver_get_model(context, solver))
        values = _values(context, model, is_over_integers)
        return tuple([values.get(f"v{n}", 0) for n in range(unknowns)])


def _values(context: Any, model: Any, is_over_integers: bool) -> dict[str, int]:
    """By name. A model leaves out the unknowns that may have any value."""
    import z3

    values = {}
    for number in range(z3.Z3_model_get_num_consts(context, model)):
        unknown = z3.Z3_model_get_const_decl(context, model, number)
        name = z3.Z3_get_symbol_string(context, z3.Z3_get_decl_name(context, unknown))
        value = z3.Z3_model_get_const_interp(context, model, unknown)
        if truth := z3.Z3_get_bool_value(context, value):
            values[name] = int(truth == z3.Z3_L_TRUE)
        elif name.startswith("v") and is_over_integers:
            values[name] = int(z3.Z3_get_numeral_string(context, value))
        elif name.startswith("v"):
            values[name] = int(z3.Z3_get_numeral_binary_string(context, value), 2)
    return values


_ask_once = lru_cache(maxsize=8192)(_ask_in_turn)
