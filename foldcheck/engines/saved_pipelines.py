"""The pipeline that a saved finding names, which may come from anyone."""

from collections.abc import Callable

from foldcheck.engines import make_engine
from foldcheck.engines.pipelines import PLAIN_PASSES, join_flags, objection_to, split_flags
from foldcheck.engines.text_engine import as_text_engine
from foldcheck.errors import FoldcheckError


def pass_test(spec: str | None) -> Callable[[str], bool]:
    """Tells by its name whether that engine has a pass."""
    engine = as_text_engine(make_engine(spec))
    return engine.is_pass if engine else PLAIN_PASSES.__contains__


def safe_pipeline(pipeline: str, spec: str | None) -> str:
    """`pipeline`, which a file names, if it runs nothing but harmless passes of that engine."""
    return join_flags(harmless_flags(pipeline, pass_test(spec)))


def harmless_flags(pipeline: str, is_pass: Callable[[str], bool]) -> tuple[str, ...]:
    flags = split_flags(pipeline)
    for flag in flags:
        if objection := objection_to(flag, is_pass):
            raise FoldcheckError(
                f"in the file's pipeline, {objection}; if you trust it, give it with --pipeline"
            )
    return flags
