"""Who judges: run a function, decide refinement, check the protocol's invariants."""

from foldcheck.lazy import exports

__all__, __getattr__ = exports(
    __name__,
    {
        ".running": "run Outcome",
        ".refinement": "judge Options",
        ".invariants": "check_invariants INVARIANTS",
    },
)
