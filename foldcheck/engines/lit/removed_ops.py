"""Lets a binary read ops that MLIR has removed, for an engine that still knows them.

They pass through it in the generic form, as ops of a dialect that it does not know.
"""

import re

from foldcheck.engines.lit.source import STRING

_DISGUISE = '"foldcheck_removed.'
_VALUE = r"%[\w$.#-]++"
_USE = re.compile(
    rf'"(?P<generic>vector\.(?:splat|extractelement|insertelement))"(?=\s*\()|{STRING}'
    rf"|\bvector\.(?P<op>splat|extractelement|insertelement)\s++"
    rf"(?P<operands>{_VALUE}(?:\s*,\s*{_VALUE})?)\s*+"
    rf"(?:\[\s*(?:(?P<position>{_VALUE})\s*:\s*(?P<index>\w+)\s*)?\]\s*+)?"
    r"(?P<attributes>\{[^{}]*\})?\s*:\s*"
    r"(?P<vector>vector<(?:(?:\d+|\[\d+\])\s*x\s*)*+(?P<element>\w+)>)"
)


def disguised(text: str) -> str:
    return _USE.sub(_generic, text) if "vector." in text else text


def revealed(output: str) -> str:
    return output.replace(_DISGUISE, '"')


def _generic(use: re.Match[str]) -> str:
    if not use["op"]:
        return f'{_DISGUISE}{use["generic"]}"' if use["generic"] else use[0]
    vector, element = use["vector"], use["element"]
    inputs, result = {
        "splat": ([element], vector),
        "extractelement": ([vector], element),
        "insertelement": ([element, vector], vector),
    }[use["op"]]
    operands = ", ".join(filter(None, [use["operands"], use["position"]]))
    types = ", ".join(filter(None, [*inputs, use["index"]]))
    text = f'{_DISGUISE}vector.{use["op"]}"({operands}) {use["attributes"] or ""}'
    text = f"{text} : ({types}) -> {result}"
    return text + "\n" * (use[0].count("\n") - text.count("\n"))
