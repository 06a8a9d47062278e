"""Guesses at how a dialect's own types and attributes are written. The engine sorts them out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from random import Random

from foldcheck.downstream.definitions.predicates import OTHERS, Classes, class_name
from foldcheck.downstream.definitions.records import Record, Records
from foldcheck.errors import ReadError
from foldcheck.ir.syntax import group_end

_TRIES = 16
_SAMPLE = re.compile(r"(?<![\w.!#])(?:[!#]\w+(?:\.[\w.]+|(?=<))|(?:vector|tensor|memref)(?=<))")
_TOKEN = re.compile(
    r"`([^`]*)`|\$(\w+)|(struct|custom<\w+>|ref)\s*\(((?:[^()]|\([^()]*\))*)\)|(params)"
)
_OPTIONAL_GROUP = re.compile(
    r"(?<![`\w>])\(((?:`[^`]*`|[^()`]|\w\([^()]*\))*)\)\s*(?::\s*\(.*?\))?\?"
)
_LIST = re.compile(r"(?:ArrayRef|SmallVector|vector)<(.*)>")
_TYPES = ("i8", "i32", "f32", "i1", "index", "memref<2xf32>", "tensor<2xi8>", "vector<2xf32>")
_BY_CPP_TYPE = {
    "IntegerType": ("i8", "i32", "i4"),
    "FloatType": ("f32", "f16"),
    "MemRef": ("memref<2xf32>", "memref<32x32xf32, 3>", "memref<?xi8>"),
    "Tensor|Shaped": ("tensor<2xi8>", "tensor<2x2xf32>"),
    "Vector": ("vector<2xi8>", "vector<4x4xf32>", "vector<64x64xf32>"),
    "IntegerAttr": ("7 : i8", "17 : i32", "2", "8"),
    "FloatAttr": ("1.0 : f32", "0.5"),
    "String|string": ('"a"', "a"),
    "AffineMap": ("affine_map<(d0) -> (d0)>",),
    r"Array\w*Attr": ("[1, 2]", "[1]", "[]"),
    "Type": _TYPES,
    "Attr": ("1", '"a"', "1 : i32", "unit"),
    "bool": ("true", "false"),
    "double|[fF]loat": ("1.0", "0.5"),
    "": ("8", "2", "1", "4", "32", "3", "0", "16"),
}


def samples_in(documentation: str) -> Iterator[str]:
    """The types and attributes that it spells."""
    for match in _SAMPLE.finditer(documentation):
        has_body = documentation.startswith("<", match.end())
        with suppress(ReadError):
            end = group_end(documentation, match.end()) if has_body else match.end()
            if "//" not in (text := documentation[match.start() : end].rstrip(".")):
                yield " ".join(text.split())


def kind_of_record(record: Record) -> str:
    sigil = "!" if record.is_a("TypeDef") else "#"
    return f"{sigil}{record['dialect']['name']}.{record['mnemonic']}"


def _spelt(records: Records) -> list[Record]:
    defined = records.of("TypeDef", "AttrDef")
    return [each for each in defined if each["mnemonic"] and each["dialect"]["name"] != "builtin"]


def classes_of(records: Records) -> Classes:
    classes: dict[str, set[str]] = {}
    for record in _spelt(records):
        names = [class_name(record["cppType"] or ""), record["cppClassName"]]
        names += [trait["cppInterfaceName"] for trait in record.traits()]
        for name in filter(None, names):
            classes.setdefault(name, set()).add(kind_of_record(record))
    for interface in records.of("TypeInterface", "AttrInterface"):
        classes.setdefault(interface["cppInterfaceName"], set()).add(OTHERS)
    return {name: frozenset(kinds) for name, kinds in classes.items()}


def cases_of(enum: Record) -> dict[str, int]:
    return {case["str"] or case["symbol"]: case["value"] for case in enum["enumerants"]}


def enum_spellings(attribute: Record) -> list[str]:
    """Each case of an `EnumAttr`."""
    name = attribute["parameters"][0][0]
    form = attribute["assemblyFormat"] or f"${name}"
    return [_written(attribute, _body(form, {name: case})) for case in cases_of(attribute["enum"])]


def own_spellings(records: Records) -> list[str]:
    """One of each type and attribute comes before a second of any."""
    defined, classes = _spelt(records), classes_of(records)
    enums = {
        each["className"]: [*cases_of(each)] for each in records.of("EnumInfo", "EnumAttrInfo")
    }
    known: dict[str, list[str]] = {}
    # A parameter may be another of them.
    for _ in range(3):
        guesser = _Guesser(enums, classes, known)
        known = {kind_of_record(record): guesser.spellings(record) for record in defined}
    return list(filter(None, chain(*zip_longest(*known.values()))))


class _Guesser:
    def __init__(
        self, enums: dict[str, list[str]], classes: Classes, known: dict[str, list[str]]
    ) -> None:
        self._enums, self._classes, self._known = enums, classes, known
        self._own_types = [texts[0] for kind, texts in known.items() if kind[0] == "!" and texts]

    def spellings(self, record: Record) -> list[str]:
        if record.is_a("EnumAttr"):
            return enum_spellings(record)
        random, found = Random(kind_of_record(record)), []
        for attempt in range(_TRIES):
            values, suffix = {}, ""
            for name, parameter in record["parameters"]:
                if isinstance(parameter, Record) and parameter.is_a("AttributeSelfTypeParameter"):
                    types = [*self._own_types[:4], *_TYPES[:3]]
                    suffix = f" : {types[attempt % len(types)]}"
                elif options := self._options(parameter):
                    values[name] = (
                        options[attempt]
                        if attempt < min(len(options), _TRIES // 2)
                        else random.choice(options)
                    )
            form = record["assemblyFormat"] or _usual_form([*values], attempt)
            form = _OPTIONAL_GROUP.sub(lambda group: random.choice([group[1], ""]), form)
            found.append(_written(record, _body(form, values)) + suffix)
        return list(dict.fromkeys(found))

    def _options(self, parameter: Record | str) -> Sequence[str]:
        cpp = parameter if isinstance(parameter, str) else parameter["cppType"]
        if listed := _LIST.search(cpp):
            some = self._options(listed[1])[:3]
            return [*some, *(f"{one}, {one}" for one in some)]
        name = re.findall(r"\w+", f"_ {cpp}")[-1]
        if name in self._enums:
            return self._enums[name]
        guesses = next(texts for key, texts in _BY_CPP_TYPE.items() if re.search(key, name))
        if name not in self._classes:
            return [*guesses, *self._own_types[:2]] if guesses is _TYPES else guesses
        own = [
            text for kind in sorted(self._classes[name]) for text in self._known.get(kind, [])[:3]
        ]
        # Builtin types may have an interface too.
        return [*own, *guesses] if "Type" in name and OTHERS in self._classes[name] else own


def _usual_form(names: Sequence[str], attempt: int) -> str:
    """For syntax that is written in C++. Many types are spelt as a tensor is."""
    joint = ("`,`", "`x`", "`,`", "`:`")[attempt % 4]
    return f"`<` {joint.join(f'${name}' for name in names)} `>`" if names else ""


def _body(form: str, values: dict[str, str]) -> str:
    words = []
    for literal, name, directive, inside, params in _TOKEN.findall(form):
        names = (
            [*values] if params or inside.strip() == "params" else re.findall(r"\$(\w+)", inside)
        )
        given = {each: values[each] for each in ([name] if name else names) if each in values}
        if directive == "struct":
            words.append(", ".join(f"{key} = {value}" for key, value in given.items()))
        elif directive != "ref":
            words.append(literal.replace("\\n", "").strip() or ", ".join(given.values()))
    return re.sub(r"(?<=[<(\[]) | (?=[>,)\]])", "", " ".join(filter(None, words)))


def _written(record: Record, body: str) -> str:
    kind = kind_of_record(record)
    if not body or (body.startswith("<") and body.endswith(">")):
        return kind + body
    return f"{kind.replace('.', '<', 1)} {body}>"
