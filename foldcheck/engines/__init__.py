"""What is under test: the embedded engine, `*-opt` binaries, Python bindings and xDSL."""

import os
import re

from foldcheck.protocol.engine import Engine


def make_engine(spec: str | None, pipeline: str | None = None, folds_only: bool = False) -> Engine:
    """The engine that `--engine`, `--pipeline` and `--folds-only` describe."""
    spec = spec or os.environ.get("FOLDCHECK_ENGINE") or "embedded"
    family, _, fault = spec.partition(":")
    if family == "embedded":
        from foldcheck.engines.embedded import EmbeddedEngine

        return EmbeddedEngine(fault or None, pipeline, folds_only)
    if spec == "xdsl":
        from foldcheck.engines.xdsl.engine import xdsl_engine

        return xdsl_engine(pipeline, folds_only)
    if re.fullmatch(r".+:[A-Za-z_]\w*", spec) and not os.path.exists(spec):
        from foldcheck.engines.embedded.guest import guest_engine
        from foldcheck.engines.pipelines import split_flags, without_patterns
        from foldcheck.engines.text_engine import as_text_engine

        guest = guest_engine(spec)
        if (text_engine := as_text_engine(guest)) and (pipeline or folds_only):
            flags = split_flags(pipeline) if pipeline else text_engine.flags
            text_engine.use_flags(without_patterns(flags) if folds_only else flags)
        return guest
    from foldcheck.engines.opt.engine import opt_engine

    return opt_engine(spec, pipeline, folds_only)
