"""What to try: Hypothesis strategies for types, constants, ops, programs and configurations."""

from foldcheck.lazy import exports

__all__, __getattr__ = exports(
    __name__,
    {
        ".hypothesis_driver": "types constants ops programs",
        ".configurations": "fold_configurations",
    },
)
