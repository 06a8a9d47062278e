"""Asks Z3 about a query. Its limit is a count of work, so no answer depends on the clock."""

import re
import threading
from enum import Enum
from functools import lru_cache

from foldcheck.oracles.prove.smtlib import Query


class NoModel(Enum):
    IMPOSSIBLE = "there is none"
    UNDECIDED = "the solver reached its limit"
    SPURIOUS = "a library function was sampled"


_VALUE = re.compile(r"\(v\d+\s+(?:#x([0-9a-f]+)|#b([01]+)|(true|false))\)")
_PREPARE = "simplify propagate-values solve-eqs"
_BITS = f"(then {_PREPARE} max-bv-sharing bit-blast aig sat)"
_FUNCTIONS = f"(then {_PREPARE} smt)"
_FLOATS = "qffpbv"
_MEGABYTES = range(120, 251)
"""Past its share of these a tactic gives up. If an allocation failed, Z3 would end the process."""
_EFFORT_PER_MEGABYTE = 1000
_thread = threading.local()


def _run(commands: str) -> str:
    import z3

    if getattr(_thread, "context", None) is None:
        # `z3.Context` has a finalizer and a callback in Python, either of which would lose Ctrl-C.
        z3.set_param("ctrl_c", False)
        config = z3.Z3_mk_config()
        context = z3.Z3_mk_context_rc(config)
        z3.Z3_del_config(config)
        z3.Z3_set_error_handler(context, 0)
        _thread.context = context
    try:
        return str(z3.Z3_eval_smtlib2_string(_thread.context, commands))
    except z3.Z3Exception as error:
        _drop_context()
        if not re.search(r"resource|canceled|memory", str(error)):
            raise
        return "unknown"
    except KeyboardInterrupt:
        _drop_context()
        raise


def _drop_context() -> None:
    import z3

    context, _thread.context = _thread.context, None
    if context is not None:
        z3.Z3_del_context(context)


def _is_bloated() -> bool:
    """A context keeps the memory of its largest query, which would leave none for the next."""
    import z3

    return bool(z3.Z3_get_estimated_alloc_size() >> 20 > _MEGABYTES[0] // 2)


def solve(query: Query, effort: int) -> tuple[int, ...] | NoModel:
    """A value for each of the query's unknowns."""
    tactic = _FLOATS if "fp" in query.script else _FUNCTIONS if query.has_functions else _BITS
    ask = _ask if len(query.script) > 2000 else _ask_once
    return ask(query.script, len(query.unknowns), tactic, effort)


def _ask(script: str, unknowns: int, tactic: str, effort: int) -> tuple[int, ...] | NoModel:
    megabytes = min(max(_MEGABYTES[0], effort // _EFFORT_PER_MEGABYTE), _MEGABYTES[-1])
    check = f"(check-sat-using {tactic} :max_memory {megabytes})"
    limit = f"(set-option :rlimit {effort}){check}(set-option :rlimit 0)"
    answer = _run(f"(push){script}{limit}").strip()
    result: tuple[int, ...] | NoModel = NoModel.UNDECIDED
    if answer == "unsat":
        result = NoModel.IMPOSSIBLE
    elif answer == "sat":
        names = " ".join([f"v{n}" for n in range(unknowns)])
        result = tuple(
            int(digits, 16) if digits else int(bits, 2) if bits else int(truth == "true")
            for digits, bits, truth in _VALUE.findall(_run(f"(get-value ({names}))"))
        )
    if _is_bloated():
        _drop_context()
    if _thread.context is not None:
        _run("(pop)")
    return result


_ask_once = lru_cache(maxsize=8192)(_ask)
