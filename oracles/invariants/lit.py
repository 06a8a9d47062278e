"""Fold configurations as lit tests for LLVM's scripted test ops, and their remarks read back."""

import re
from dataclasses import replace

from foldcheck.ir import UNIT, ArrayAttr, Attribute, StringAttr, integer_attr
from foldcheck.oracles.invariants.requirements import BOUND, Requirements
from foldcheck.protocol.cases import SCRIPTED_OP, build_case, scripted_attribute
from foldcheck.protocol.configurations import Entry, FoldConfiguration, Script, Step
from foldcheck.protocol.fold_engine import Form
from foldcheck.protocol.observations import Observation, Outcome

FLAGS = ("--transform-interpreter", "--split-input-file")
SEPARATOR = "\n// -----\n\n"

UNSEEN = re.compile(
    "form-|error-|legacy-(?!vector)|result-(failure|in-place)|order-(one|first|unreg)"
    "|tryfold-(skips|creates|bound-keeps)|materialize-(no-sh|insert|cleanup|needs|leaves)"
)
"""Matches the rules that need other hooks than the test ops have, or leave no mark in a remark."""

_PREFIXES = {"fold:results": "fold", "trait:0": "legacy_trait_fold", "fallback": "dialect_fold"}
_CALLS = {
    Entry.FOLD: "",
    Entry.TRY_FOLD: ' api = "try_fold"',
    Entry.MATERIALIZE: ' api = "materialize"',
    Entry.MATERIALIZE_LIVE_ONLY: ' api = "materialize" live_only',
}
_SEQUENCE = """
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
    %ops = transform.structured.match ops{{["{op}"]}} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.test_fold %ops{call} : !transform.any_op
    transform.yield
  }}
}}
"""


def is_expressible(configuration: FoldConfiguration) -> bool:
    """Whether the test ops can act this out, and their remarks have only one right spelling."""
    c = configuration
    shared = [*c.traits, *filter(None, [c.fallback])]
    if (
        c.entry not in _CALLS
        or c.constant
        or c.no_dialect
        or c.wide
        or not c.scripts.keys() <= _PREFIXES.keys()
        or any(script.form is not Form.VECTOR for script in shared)
    ):
        return False
    required = Requirements(c)
    own_operands = {operand for operand in c.operands if operand.startswith("result")}
    if required.errors or not own_operands.isdisjoint(required.folded.slots):
        return False
    acted = Requirements(_as_acted(c))
    return acted.observation == required.observation


def _as_acted(configuration: FoldConfiguration) -> FoldConfiguration:
    """As the test ops act: steps in place, then one answer for ever, and strings refused."""

    def acted(script: Script) -> Script:
        count, last = _phases(script)
        steps = [Step(in_place=True, times=count)] if count else []
        return Script(script.form, (*steps, last, Step(last.slots, times=BOUND)))

    slots = {slot for s in configuration.scripts.values() for t in s.steps for slot in t.slots}
    texts = sorted(slot[5:] for slot in slots if slot.startswith("attr:") and slot[5:].isalpha())
    return replace(
        configuration,
        folds=tuple(map(acted, configuration.folds)),
        traits=tuple(map(acted, configuration.traits)),
        fallback=configuration.fallback and acted(configuration.fallback),
        materializer=tuple((text, "refuse") for text in texts),
    )


def _phases(script: Script) -> tuple[int, Step]:
    """The calls that only fold in place at the start, and the answer that follows them."""
    count = 0
    for step in script.steps:
        if step.slots or not step.in_place:
            return count, Step() if step.fails else Step(step.slots, step.in_place)
        count += step.times
    return count, Step()


def lit_chunk(configuration: FoldConfiguration, location: str | None = None) -> str:
    """One split of a lit file, for a configuration that `is_expressible`.

    With a `location`, the op's remarks start with that word.
    """
    program, _, op = build_case(configuration)
    if not configuration.folds and not configuration.traits:
        op.name = f"{SCRIPTED_OP}_fallback"
    attributes: dict[str, Attribute] = {}
    for name, script in configuration.scripts.items():
        count, last = _phases(script)
        if count:
            attributes[f"{_PREFIXES[name]}_in_place_count"] = integer_attr(count)
        if last.slots:
            attributes[_PREFIXES[name]] = ArrayAttr(tuple(map(_slot_attribute, last.slots)))
        if last.in_place:
            attributes[f"{_PREFIXES[name]}_with_in_place"] = UNIT
    op.attributes = attributes
    lines = []
    for line in str(program).splitlines():
        if f'"{op.name}"' in line:
            indent = line.removesuffix(line.lstrip())
            expected = remarks(Requirements(configuration).observation)
            lines += [f"{indent}// expected-remark @below {{{{{text}}}}}" for text in expected]
            line += f' loc("{location}":0:0)' if location else ""
        lines.append(line)
    return "\n".join([*lines, _SEQUENCE.format(op=op.name, call=_CALLS[configuration.entry])])


def lit_file(configurations: list[FoldConfiguration]) -> str:
    run = f"// RUN: mlir-opt %s {' '.join(FLAGS)} --verify-diagnostics\n\n"
    return run + SEPARATOR.join(map(lit_chunk, configurations))


def _slot_attribute(slot: str) -> Attribute:
    if slot.startswith("attr:"):
        return scripted_attribute(slot[5:])
    return UNIT if slot == "keep" else StringAttr(slot)


def remarks(observation: Observation) -> list[str]:
    slots, in_place = observation.outcome or Outcome()
    texts = [f"fold: {Outcome(tuple(map(_remark_entry, slots)), in_place)}"]
    if observation.ok is not None:
        values = f"[{', '.join(map(_remark_entry, observation.values))}]"
        texts.append(f"materialized: {values if observation.ok else 'failure'}")
    return texts


def _remark_entry(label: str | None) -> str:
    kind, _, detail = (label or "none").partition(":")
    if kind == "attr":
        return str(scripted_attribute(detail))
    return "test.constant" if kind == "const" else f"{kind} {detail}".strip()


def observation_from(configuration: FoldConfiguration, diagnostics: str) -> Observation | None:
    """What a binary's remarks show. All that they cannot show is taken to be as required."""
    found = dict(re.findall(r"remark: (fold|materialized): (.*)", diagnostics))
    if "fold" not in found:
        return None
    required = Requirements(configuration).observation
    slots = tuple(map(_label, _entries(found["fold"])))
    seen = required._replace(outcome=Outcome(slots, found["fold"].endswith("in place")))
    if "materialized" not in found:
        return seen
    values = [
        None if entry == "none" else _label(entry) for entry in _entries(found["materialized"])
    ]
    for n, slot in enumerate(slots[: len(values)]):
        if values[n] == "test.constant":
            values[n] = slot.replace("attr:", "const:")
    return seen._replace(ok=found["materialized"] != "failure", values=tuple(values))


def _entries(remark: str) -> list[str]:
    listed = remark.partition("[")[2].rpartition("]")[0]
    return listed.split(", ") if listed else []


def _label(entry: str) -> str:
    if match := re.fullmatch(r'(-?[0-9]+) : i32|"(.*)"', entry):
        return f"attr:{match[1] or match[2]}"
    return entry.replace(" ", ":")
