"""The source patterns of declarative rewrite rules in TableGen."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from foldcheck.downstream.definitions.model import Test, any_item
from foldcheck.downstream.definitions.ods import constraint_test, op_arguments, op_name
from foldcheck.downstream.definitions.records import Record, Records
from foldcheck.downstream.definitions.tablegen import PIPED, located, records_of
from foldcheck.errors import FoldcheckError
from foldcheck.findings.finding import Place
from foldcheck.paths import is_tablegen

_NUMBER = re.compile(r"(-?\d+(?:\.\d*)?)[fFuUlL]*")
_TRUTHS = {"true": 1, "false": 0}


class Leaf(NamedTuple):
    """Any operand or attribute that passes `test`. Where one `name` stands twice, both are one.

    An attribute of a stated value has its `number`, or the `word` of its case, or both.
    """

    name: str = ""
    test: Test = any_item
    number: float | None = None
    word: str = ""


class Tree(NamedTuple):
    """An op. One with no `op` is matched by C++, which mostly looks for any constant."""

    op: str
    name: str
    operands: "list[Tree | Leaf]"
    attributes: dict[str, Leaf]

    def walk(self) -> "Iterator[Tree]":
        for operand in self.operands:
            yield from operand.walk() if isinstance(operand, Tree) else ()
        yield self


class DrrRule(NamedTuple):
    """Its name is that of its class in C++, by which an engine logs it."""

    place: Place
    source: Tree


def has_rules(target: str) -> bool:
    """Whether a target of `fuzz` is a `.td` file with rules, and not only with definitions."""
    return is_tablegen(target) and bool(Records(records_of(located(target))).of("Pattern"))


def read_drr(path: str) -> list[DrrRule]:
    records, unnamed, rules = Records(records_of(located(path))), count(), []
    in_order = sorted(
        records.of("Pattern"), key=lambda x: (_is_anonymous(x), len(x.name) * _is_anonymous(x))
    )
    for record in in_order:
        name = f"GeneratedConvert{next(unnamed)}" if _is_anonymous(record) else record.name
        # The last place is that of the `defm`, if a multiclass made the rule.
        file, _, line = (record["!locs"] or [""])[-1].rpartition(":")
        place = Place(name, path if file in ("", PIPED) else file, int(line) if line else None)
        source = _tree(records, records.table[record.name]["sourcePattern"], place)
        rules.append(DrrRule(place, source))
    return sorted(rules, key=lambda rule: (rule.place.file, rule.place.line or 0))


def _is_anonymous(record: Record) -> bool:
    return bool(record["!anonymous"])


def _operator(records: Records, given: Any) -> Record | None:
    is_dag = isinstance(given, dict) and given["kind"] == "dag" and "def" in given["operator"]
    return Record(records, given["operator"]["def"]) if is_dag else None


def _tree(records: Records, dag: Any, place: Place) -> Tree:
    operator = _operator(records, dag)
    if operator and operator.is_a("NativeCodeCall"):
        value = _leaf(records, *dag["args"][0]) if dag["args"] else Leaf()
        return Tree("", dag.get("name", ""), [], {"value": value})
    given = [*_flattened(records, dag["args"], "either")] if operator else []
    arguments = op_arguments(operator) if operator and operator.is_a("Op") else None
    if not operator or arguments is None or len(given) != len(arguments):
        takes = f"takes {len(arguments)} arguments" if arguments is not None else "is no op"
        subject = operator.name if operator else "what it matches"
        raise FoldcheckError(
            f"{place.file}:{place.line}: in {place.name}, {subject} {takes}; correct the rule"
        )
    tree = Tree(op_name(operator), dag.get("name", ""), [], {})
    for (key, constraint), argument in zip(arguments, given, strict=True):
        if not constraint.is_a("TypeConstraint"):
            tree.attributes[key] = _leaf(records, *argument)
            continue
        for value, name in _flattened(records, [argument], "variadic"):
            is_op = _operator(records, value)
            tree.operands.append(
                _tree(records, value, place) if is_op else _leaf(records, value, name)
            )
    return tree


def _flattened(records: Records, arguments: Any, directive: str) -> Iterator[Any]:
    for argument in arguments:
        operator = _operator(records, argument[0])
        yield from argument[0]["args"] if operator and operator.name == directive else [argument]


def _leaf(records: Records, value: Any, name: str | None) -> Leaf:
    leaf = Leaf("" if name in (None, "_") else str(name))
    if not isinstance(value, dict) or value["kind"] != "def":
        return leaf
    record = Record(records, value["def"])
    if record["symbol"] and isinstance(record["value"], int):
        return leaf._replace(number=record["value"], word=record["str"] or record["symbol"])
    if not record.is_a("ConstantAttr"):
        return leaf._replace(test=constraint_test(record))
    text, attribute = str(record["value"]), record["attr"]
    word = re.split(r"::", text.strip('"'))[-1]
    for case in (attribute["enum"] or attribute)["enumerants"] or ():
        if case["symbol"] == word:
            return leaf._replace(number=case["value"], word=case["str"] or word)
    number = float(found[1]) if (found := _NUMBER.fullmatch(text)) else _TRUTHS.get(text)
    return Leaf(leaf.name, constraint_test(attribute), number, "" if number is not None else word)
