"""Instances of the ops that a user's TableGen or IRDL files define."""

import math
from collections.abc import Sequence
from contextlib import suppress

from foldcheck.downstream.cache import Entry
from foldcheck.downstream.definitions.model import Definitions
from foldcheck.downstream.definitions.search import Progress, find_instances
from foldcheck.downstream.variants import Instances
from foldcheck.engines.text_engine import TextEngine
from foldcheck.errors import FoldcheckError
from foldcheck.ir.single_ops import the_op
from foldcheck.text import counted, some_of

_MAX_NAMED = 8


def defined_instances(
    files: Sequence[Definitions],
    wanted: Sequence[str],
    exemplified: Instances,
    engine: TextEngine,
    deadline: float,
) -> tuple[Instances, list[str]]:
    """The instances, and notes on the ops that have neither those nor examples."""
    found: dict[str, Progress] = {}
    for definitions in [_with_spellings(each, exemplified) for each in files]:
        names = [op.name for op in definitions.ops if op.name in wanted and not op.ends_block]
        found |= _searched(definitions, names, engine, deadline) if names else {}
    notes = []
    if unfinished := [name for name, progress in found.items() if not progress.is_done]:
        notes.append(
            f"there was no time to finish learning {counted(len(unfinished), 'op')}; "
            "the next run goes on, or try a larger --budget"
        )
    empty = [name for name, each in found.items() if each.is_done and not each.instances]
    if lacking := [name for name in empty if name not in exemplified]:
        notes.append(
            f"no valid instance was found of {some_of(lacking, _MAX_NAMED)}, so give "
            f"--examples that use {'them' if lacking[1:] else 'it'}; for {lacking[0]}: "
            f"{found[lacking[0]].refusal}"
        )
    return {name: each.instances for name, each in found.items() if each.instances}, notes


def _with_spellings(definitions: Definitions, examples: Instances) -> Definitions:
    """An example of one op shows types and attributes that the others may need."""
    ops = [the_op(single) for singles in examples.values() for single in singles]
    texts = [value.type.text for op in ops for value in op.operands + op.results]
    texts += [str(value) for op in ops for value in op.attributes.values()]
    own = [text for text in dict.fromkeys(texts) if "!" in text or "#" in text]
    return definitions._replace(spellings=(*own, *definitions.spellings))


def _searched(
    definitions: Definitions, names: list[str], engine: TextEngine, deadline: float
) -> dict[str, Progress]:
    entry = Entry(engine, [definitions.digest, *definitions.spellings, *names])
    progress, is_resumed = {}, False
    with suppress(TypeError, AttributeError):
        kept, is_resumed = entry.read()
        progress = {name: Progress(**fields) for name, fields in kept.items()}
    is_whole = all(each.is_done for each in progress.values())
    # A run with no deadline is repeatable, and a search that was resumed took another path.
    if not progress or (deadline == math.inf and (is_resumed or not is_whole)):
        known = engine.known_ops(names)
        if not known:
            raise FoldcheckError(
                f"{engine.name} does not know {names[0]} of {definitions.path}; "
                "name an engine that does with --engine"
            )
        unknown = Progress.given_up(f"{engine.name} does not know it")
        progress = {name: Progress() if name in known else unknown for name in names}
        is_resumed = False
    elif is_whole:
        return progress
    else:
        is_resumed = True
    find_instances(definitions, progress, engine, deadline)
    entry.write([{name: vars(each) for name, each in progress.items()}, is_resumed])
    return progress
