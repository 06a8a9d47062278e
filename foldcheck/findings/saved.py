"""Saved findings: one `.mlir` file each, laid out as docs/findings.md says."""

import hashlib
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from foldcheck.engines.pipelines import PIPE, stages_for
from foldcheck.engines.releases.differences import NEWEST, SAVED_FORMAT_1, Release
from foldcheck.engines.releases.respelling import downgrade, read_respelt
from foldcheck.engines.scripts import runs_script, script_in
from foldcheck.errors import FoldcheckError, ReadError
from foldcheck.findings.compact import sides
from foldcheck.findings.finding import Finding, Step, placeholder
from foldcheck.findings.trials import Culprit, Rewriter, Trial
from foldcheck.ir import Program, print_operation, programs_in, read_operations
from foldcheck.paths import read_bytes, save_whole
from foldcheck.reasons import Assumption
from foldcheck.text import printable
from foldcheck.verdicts import Counterexample, Judgement, Verdict

FORMAT = 1

_PARAGRAPHS = (
    "foldcheck-format",
    "before-value",
    "after-value",
    "before",
    "after",
    "after-generic",
)
_STEP = re.compile(r"(?:(%.*?)(?: = |(?= ->)))?(.*?) ->(.*?)(?: // (.*))?", re.DOTALL)
_FIELD = re.compile(r"// ([a-z][a-z-]*):(?: (.*))?")
_NOTED_CULPRIT = re.compile(r"the first wrong step is by (?:a|the) (pattern|folder)(?: (.+))?")
"""How a file with no field `culprit` may name one."""
_ESCAPE = re.compile(r"\\u\{([0-9a-f]{1,5})\}")
TEST_DIRECTIVE = re.compile(
    r"((?:RUN|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|DEFINE|COM|CHECK[\w{}, -]{0,30}?(?<! ))(?=:)"
    r"|END(?=\.))(.)"
)
"""What lit or FileCheck would obey anywhere in a line: a word, and the mark that ends it."""
# What mlir-opt would obey in a comment, and what would read as an escape.
_DIRECTIVE = re.compile(r"(?<=// )(-)(?=----)|(?<=expected)(-)|(\\)(?=u\{)")


def file_name(finding: Finding) -> str:
    """One cause on one engine has one name, so that runs and shards can share a folder."""
    names = set(finding.ops)
    ops = [op.name for op in finding.before.entry.operations if op.name in names]
    subject = finding.rule or (ops[-1].rpartition(".")[2] if ops else finding.kind)
    identity = ascii((finding.cause.digest, Path(finding.engine).name, finding.pipeline))
    digest = hashlib.sha256(identity.encode()).hexdigest()
    return f"{re.sub('[^A-Za-z0-9]+', '-', subject).strip('-')[:40] or 'op'}-{digest[:8]}.mlir"


def save(finding: Finding, folder: Path) -> Path:
    """The file appears whole or not at all."""
    path = folder / file_name(finding)
    save_whole(path, saved_text(finding), errors="backslashreplace")
    return path


def saved_text(finding: Finding) -> str:
    before, after = sides(finding)
    culprit = finding.trial.culprit
    inputs, expected, actual, details = finding.counterexample
    spelling = finding.release if finding.source else None
    fields: dict[str, Sequence[str | None]] = {
        "foldcheck-format": [str(FORMAT)],
        "kind": [finding.kind],
        "rule": [finding.rule],
        "engine": [finding.engine],
        "version": [finding.version],
        "pipeline": [finding.pipeline],
        "lowering": [finding.lowering],
        "index-width": [str(finding.index_width or "")],
        "assume": sorted(finding.assumptions),
        "release": [None if finding.is_text_only else str(spelling or NEWEST)],
        "syntax": ["as given" if finding.is_text_only else None],
        "seed": [None if finding.seed is None else str(finding.seed)],
        "reason": [finding.reason],
        "key": [finding.trial.key],
        "culprit": [culprit and f"{culprit.kind} {culprit.name}".strip()],
        "culprit-op": [culprit and culprit.root],
        "input": inputs,
        "expected": expected,
        "actual": actual,
        "detail": details,
        "note": finding.notes,
        "before-value": [*map(_step_text, finding.steps_before)],
        "after-value": [*map(_step_text, finding.steps_after)],
        "before": before.splitlines(),
        "after": (after or "").splitlines(),
        "after-generic": _generic(finding.after).splitlines() if finding.after else [],
    }
    lines = [f"// RUN: {_run_line(finding)}"]
    for key, values in fields.items():
        lines += ["//"] if key in _PARAGRAPHS and values else []
        lines += [f"// {key}: {_escaped(value)}" for value in values if value]
    return "\n".join([*lines, "", finding.source or str(finding.before)])


def _step_text(step: Step) -> str:
    return " ".join(
        filter(None, (step.subject, "->", step.value, step.begins and f"// {step.begins}"))
    )


def _steps(texts: Sequence[str]) -> tuple[Step, ...]:
    matches = filter(None, map(_STEP.fullmatch, texts))
    return tuple(Step(m[1] or "", m[2], m[3].strip(), m[4]) for m in matches)


def _generic(program: Program) -> str:
    ops = [downgrade(op, Release(SAVED_FORMAT_1)) for op in program.top_level()]
    return "".join(map(print_operation, ops))


def _run_line(finding: Finding) -> str:
    name = Path(finding.engine).name
    tool = "xdsl-opt" if name == "xdsl" else name if "opt" in name.split("-") else "mlir-opt"
    stages = stages_for(tool, shlex.split(finding.pipeline))
    calls = [[tool, "--allow-unregistered-dialect", *stage] for stage in stages]
    calls[0].insert(1, "%s")
    return _escaped(f" {PIPE} ".join(map(shlex.join, calls)))


def _escaped(text: str) -> str:
    def spelt(char: str) -> str:
        return f"\\u{{{ord(char):x}}}"

    text = _DIRECTIVE.sub(lambda match: spelt(match[0]), text)
    text = TEST_DIRECTIVE.sub(lambda match: match[1] + spelt(match[2]), text)
    return "".join(char if char.isprintable() else spelt(char) for char in text)


def load(path: Path) -> Finding:
    """Reads text and nothing else: no binary runs, and nothing that the file names is opened."""
    text = read_bytes(path, "it is no saved finding").decode("utf-8-sig", errors="replace")
    return parsed(re.sub(r"\r\n?", "\n", text), path)


def parsed(text: str, path: Path) -> Finding:
    fields: dict[str, list[str]] = {}
    for line in text.split("\n"):
        if match := _FIELD.fullmatch(line.strip()):
            value = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), match[2] or "")
            fields.setdefault(match[1], []).append(value)
    version = fields.get("foldcheck-format")
    if not version:
        raise FoldcheckError(f"{path} is not a saved finding; `foldcheck check` judges such a file")
    if version != [str(FORMAT)]:
        raise FoldcheckError(
            f"{path} has format {printable(', '.join(version))}, and this foldcheck reads "
            f"{FORMAT}; upgrade foldcheck"
        )
    try:
        return _finding(fields, text, path)
    except (ReadError, ValueError) as error:
        raise FoldcheckError(f"{path}: {error}; the saved finding is damaged") from None


def _finding(fields: dict[str, list[str]], text: str, path: Path) -> Finding:
    def one(key: str) -> str:
        return "\n".join(fields.get(key, ()))

    def number(key: str) -> int | None:
        return int(one(key)) if one(key) else None

    kind = Verdict(one("kind"))
    example = Counterexample(
        *(tuple(fields.get(k, ())) for k in ("input", "expected", "actual", "detail"))
    ).without_remarks()
    judgement = Judgement(
        kind, one("reason") or None, example if any(example) else None, one("rule") or None
    )
    release = number("release") or SAVED_FORMAT_1
    after = _program(one("after-generic"), SAVED_FORMAT_1) if "after-generic" in fields else None
    output = None if after else one("after") or None
    before = placeholder(path.stem) if "syntax" in fields else _program(text, release)
    trial = Trial(before, after, judgement, one("key"), output, _culprit(fields))
    keeps_text = "syntax" in fields or runs_script([one("pipeline")])
    source = text.partition("\n\n")[2] if keeps_text else None
    return Finding(
        trial,
        one("engine"),
        one("version"),
        one("pipeline"),
        seed=number("seed"),
        lowering=one("lowering") or None,
        index_width=number("index-width"),
        assumptions=frozenset(map(Assumption, fields.get("assume", ()))),
        notes=[note for note in fields.get("note", ()) if not _NOTED_CULPRIT.fullmatch(note)],
        source=source,
        release=release,
        short_before=one("before") or None,
        short_after=one("after") if after else None,
        steps_before=_steps(fields.get("before-value", ())),
        steps_after=_steps(fields.get("after-value", ())),
        file=path,
        is_text_only="syntax" in fields,
    )


def _culprit(fields: dict[str, list[str]]) -> Culprit | None:
    for text in fields.get("culprit", ()):
        kind, _, name = text.partition(" ")
        return Culprit(Rewriter(kind), name, "".join(fields.get("culprit-op", ())))
    for noted in filter(None, map(_NOTED_CULPRIT.fullmatch, fields.get("note", ()))):
        return Culprit(Rewriter(noted[1]), (noted[2] or "").replace("mlir::", ""))
    return None


def script_of(finding: Finding) -> str:
    """The transform script that was saved beside its program, if its pipeline runs one."""
    if finding.is_text_only or not finding.source or not runs_script([finding.pipeline]):
        return ""
    return script_in(read_operations(finding.source))


def _program(text: str, release: int) -> Program:
    for program in programs_in(read_respelt(text, Release(release))):
        return program
    raise ReadError("there is no function with a body")
