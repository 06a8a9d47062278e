"""Makes pairs, and keeps them with the runner's answers in a folder, which has for each kernel:

    before.mlir, NAME.mlir     the kernel, and what each transformation made of it
    before.npz, NAME.npz       the runner's outputs for those
    arguments.npz              what it was given
    NAME.KIND.DIGEST.mlir      a damaged version that the runner tells apart
    ROUND.json                 each version that was tried, with the runner's answer

Round 0 has the transformations, and each later one damages them.
"""

import json
from hashlib import sha256
from itertools import count, cycle, zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from foldcheck.ir import read_program
from foldcheck.strategies.draws import SeededDraw
from tests.kernels.catalogue import kernels, versions
from tests.kernels.faults import damaged
from tests.kernels.native import CRASH, are_apart, arguments_for, run_all

ALIKE, DIFFERS, NOT_RUN = "alike", "differs", "not run"
DAMAGES_IN_A_ROUND = 32


class Pair(NamedTuple):
    """`path` has the second side. `answer` is `ALIKE`, `DIFFERS` or `CRASH`."""

    path: Path
    answer: str

    @property
    def name(self):
        return f"{self.path.parent.name}/{self.path.stem}"

    def programs(self):
        return _program(self.path.with_stem("before")), _program(self.path)


def right_pairs(folder, chosen=None):
    """The transformed kernels on which the runner agrees."""
    pairs = [pair for kernel in chosen or kernels() for pair in _round(kernel, folder, 0)]
    return [pair for pair in pairs if pair.answer == ALIKE]


def told_apart(folder, wanted, chosen=None):
    """The kernels take turns. MLIR's own mistakes come first."""
    found, numbers = {}, count()
    while len(found) < wanted:
        number = next(numbers)
        rounds = [_round(kernel, folder, number) for kernel in chosen or kernels()]
        rows = zip_longest(*([x for x in each if x.answer in (DIFFERS, CRASH)] for each in rounds))
        found |= dict.fromkeys(pair for row in rows for pair in row if pair)
    return list(found)[:wanted]


def runs(folder, chosen=None):
    """The name, program, arguments and outputs of each kernel, and of each right version of it.

    Outputs are the results or, with none, the contents of each memref argument at the end.
    """
    paths = [pair.path for pair in right_pairs(folder, chosen)]
    for path in [*dict.fromkeys(path.with_stem("before") for path in paths), *paths]:
        given, outputs = _arrays(path.with_stem("arguments")), _arrays(path)
        yield Pair(path, ALIKE).name, _program(path), given, outputs


def _program(path):
    return read_program(path.read_text())


def _arrays(path):
    with np.load(path.with_suffix(".npz")) as arrays:
        return list(arrays.values())


def _round(kernel, folder, number):
    home = Path(folder, kernel.name)
    record = home / f"{number}.json"
    if not record.exists():
        home.mkdir(parents=True, exist_ok=True)
        answers = _damage(kernel, home, number) if number else _transform(kernel, home)
        record.with_suffix(".draft").write_text(json.dumps(answers, indent=1))
        record.with_suffix(".draft").rename(record)
    return [Pair(home / f"{name}.mlir", x) for name, x in json.loads(record.read_text()).items()]


def _transform(kernel, home):
    programs = versions(kernel)
    arguments = arguments_for(programs["before"], kernel.numbers("sizes"))
    np.savez(home / "arguments", *arguments)
    outputs = dict(zip(programs, run_all(programs.values(), arguments), strict=True))
    assert isinstance(outputs["before"], list), f"{kernel.name} does not run"
    for name, program in programs.items():
        (home / f"{name}.mlir").write_text(str(program))
        if isinstance(outputs[name], list):
            np.savez(home / name, *outputs[name])
    expected = outputs.pop("before")
    return {name: _answer(expected, actual) for name, actual in outputs.items()}


def _damage(kernel, home, number):
    random = Random(f"{kernel.name}{number}")
    paths = [pair.path for pair in right_pairs(home.parent, [kernel])]
    random.shuffle(paths)
    tried = {pair.path.stem for n in range(number) for pair in _round(kernel, home.parent, n)}
    programs = {}
    for _, path in zip(range(DAMAGES_IN_A_ROUND), cycle(paths)):
        kind, program = damaged(_program(path), SeededDraw(random.getrandbits(32)))
        name = f"{path.stem}.{kind}.{sha256(str(program).encode()).hexdigest()[:8]}"
        programs |= {} if name in tried else {name: program}
    expected, answers = _arrays(home / "before"), {}
    outputs = run_all(programs.values(), _arrays(home / "arguments"))
    for (name, program), actual in zip(programs.items(), outputs, strict=True):
        answers[name] = _answer(expected, actual)
        if answers[name] in (DIFFERS, CRASH):
            (home / f"{name}.mlir").write_text(str(program))
    return answers


def _answer(expected, actual):
    if actual is None or actual is CRASH:
        return actual or NOT_RUN
    return DIFFERS if are_apart(expected, actual) else ALIKE
