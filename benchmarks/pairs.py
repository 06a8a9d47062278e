"""Writes fresh pairs for `compare`: distinct functions of one to four flagless integer ops on i8
to i64, and the same after `--canonicalize`, which changes each of them."""

import subprocess
from pathlib import Path
from random import Random

_COMMON = ["addi", "subi", "xori"] * 8 + ["andi", "ori", "muli"] * 5
_RARE = ["shli", "shrui", "shrsi", "divui", "divsi", "remui", "remsi"]
_BINARY = [*_COMMON, *_RARE, "maxsi", "minsi", "maxui", "minui"]
_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def _body(random: Random) -> str:
    width = random.choice((8, 16, 32, 64))
    type, lines = f"i{width}", []
    arguments = ["%a", "%b"][: random.choice((1, 2))]
    values = list(arguments)

    def new(text: str, types: str = type) -> str:
        lines.append(f"  %{len(lines)} = arith.{text} : {types}")
        return f"%{len(lines) - 1}"

    def operand() -> str:
        if random.random() < 0.4:
            return random.choice(values)
        edges = (0, 0, 1, 1, -1, -1, 2, 1 << random.randrange(width - 1), random.randrange(100))
        return new(f"constant {random.choice(edges)}")

    last, left = "%a", random.randint(1, 4)
    while left:
        kind = random.random() if left > 1 else 1
        if kind < 0.1:
            wide = f"i{2 * width}"
            last = new(f"{random.choice(('extsi', 'extui'))} {last}", f"{type} to {wide}")
            last, left = new(f"trunci {last}", f"{wide} to {type}"), left - 2
            continue
        other = operand()
        if kind < 0.23:
            test = new(f"cmpi {random.choice(_PREDICATES)}, {last}, {other}")
            last, left = (
                new(f"select {test}, {', '.join(random.sample([last, other], 2))}"),
                left - 2,
            )
        else:
            pair = (last, other) if random.random() < 0.8 else (other, last)
            last, left = new(f"{random.choice(_BINARY)} {', '.join(pair)}"), left - 1
        values.append(last)
    signature = ", ".join(f"{name}: {type}" for name in arguments)
    return "\n".join([f"({signature}) -> {type} {{", *lines, f"  return {last} : {type}", "}"])


def _printed(opt: str, bodies: list[str], *flags: str) -> list[str]:
    text = "\n".join(
        f"func.func @f{body}\n".replace("@f", f"@f{n}") for n, body in enumerate(bodies)
    )
    done = subprocess.run([opt, *flags], input=text, capture_output=True, text=True, check=True)
    functions = done.stdout.rstrip().removesuffix("}").split("  func.func @")[1:]
    return [function[function.index("(") :] for function in functions]


def write_pairs(folder: Path, count: int, seed: int, opt: str) -> None:
    random = Random(seed)
    bodies = list(dict.fromkeys(_body(random) for _ in range(4 * count + 100)))
    old, new = _printed(opt, bodies), _printed(opt, bodies, "--canonicalize")
    # Only moving constants to the top is no rewrite.
    changed = [
        (a, b)
        for a, b in zip(old, new, strict=True)
        if sorted(a.split("\n")) != sorted(b.split("\n"))
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for side, name in enumerate(("before", "after")):
        functions = [f"  func.func @f{n}{pair[side]}" for n, pair in enumerate(changed[:count])]
        (folder / f"{name}.mlir").write_text(f"module {{\n{''.join(functions)}}}\n")
