"""Runs one function on arguments that a user gives."""

import math
from typing import Any, NamedTuple

import numpy as np

from foldcheck.dialects.builtin.returns import with_declared_results
from foldcheck.dialects.spirv.preparing import prepared
from foldcheck.errors import FoldcheckError, Unsupported
from foldcheck.ir import Attribute, ComplexType, FloatType, MemRefType, ShapedType, Type
from foldcheck.ir.aggregates import member_types
from foldcheck.ir.declarations import stored
from foldcheck.ir.single_ops import Subject, as_program
from foldcheck.ir.types import scalar_of
from foldcheck.oracles.refute.arguments import Arguments
from foldcheck.oracles.refute.interpreter.buffers import Data
from foldcheck.oracles.refute.interpreter.inputs import Inputs, packed, unpacked
from foldcheck.oracles.refute.interpreter.runs import Ending, execute
from foldcheck.oracles.refute.interpreter.stage import Attitude
from foldcheck.oracles.refute.interpreter.work import Meter
from foldcheck.reasons import Reading
from foldcheck.semantics.custom_types import declared
from foldcheck.semantics.memory.views import MemRef, cell_shape
from foldcheck.semantics.scenario import Meanings, Options
from foldcheck.terms import Shaped
from foldcheck.terms.aggregates import Aggregate

_WORK_PER_SECOND = 1e9
_NATIVE_FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}


class Outcome(NamedTuple):
    """`results` are written as `run` takes arguments, with unsigned bits.

    There are none if the run is `undefined`. With `has_choices`, other runs may give others.
    `memrefs` has what each memref argument holds in the end.
    """

    undefined: bool
    results: tuple[Any, ...]
    has_choices: bool = False
    memrefs: tuple[Any, ...] = ()


def run(
    program: Subject,
    *arguments: Any,
    meanings: Meanings | None = None,
    arrays: bool = False,
    seconds: float = 60,
) -> Outcome:
    """Runs `program` under the reference readings, at a `vscale` of 1, with every choice 0.

    A scalar is its bits as an `int`, a Python `float` for a float type, a pair for a complex
    number, or `None` for poison. A vector, tensor or memref is nested lists of those, or a numpy
    array. With `arrays`, each that comes back is a numpy array, masked where it is poison.
    An argument may also be a constant of its type, and `program` an op or a constant.
    It raises `Unsupported` past an amount of work that takes about this many `seconds`.
    """
    program = as_program(program)
    types = program.type.inputs
    if len(arguments) != len(types):
        raise FoldcheckError(f"@{program.name} takes {len(types)} arguments, not {len(arguments)}")
    given = Arguments(program)
    for value, type in zip(arguments, types, strict=True):
        scalar = given.scalar(type)
        plain = _from_constant(value, type) if isinstance(value, Attribute) else value
        shape, data = _read(plain, type, scalar)
        if (own := declared(type.element)) and own.is_restricted:
            for bits, poison in zip(*unpacked(scalar, data, math.prod(shape)), strict=True):
                if not poison and not own.admits(int(bits)):
                    raise FoldcheckError(f"{bits} is no valid value of {own}")
        given.add_dense(type, shape, data)
    inputs = Inputs(
        given.values, given.blocks, lambda _, scalar, n: _read([1] * n, None, scalar)[1]
    )
    ran = execute(
        with_declared_results(prepared(program)),
        Options(meanings=meanings),
        inputs,
        Meter(seconds * _WORK_PER_SECOND),
        Attitude.ALONE,
        # MLIR's vectorizer promises bounds that only the mask keeps.
        readings={Reading.MASKED_PRECONDITION: True},
    )
    if ran.ending is Ending.UNDEFINED:
        return Outcome(True, ())

    def shown(datum: Any, type: Type) -> Any:
        if isinstance(datum, Aggregate):
            return tuple(map(shown, datum.members, member_types(type) or ()))
        tensor = ran.tensor(datum)
        scalar, shape = given.scalar(type), ran.extents(tensor)
        bits, poison = unpacked(scalar, ran.data(tensor), math.prod(shape))
        shape += (2,) * isinstance(scalar, ComplexType)
        if arrays and isinstance(datum, Shaped | MemRef):
            part = scalar_of(scalar)
            values = bits.view(_NATIVE_FLOATS.get(part.text, bits.dtype))
            return np.ma.masked_array(values, poison).reshape(shape)
        return _listed(np.where(poison, np.array(None), bits).reshape(shape), scalar)

    results = tuple(map(shown, ran.results, program.type.results))
    rows = zip(given.values, types, strict=True)
    memrefs = tuple(shown(x, type) for x, type in rows if isinstance(x, MemRef))
    return Outcome(False, results, bool(ran.doubts), memrefs)


def _from_constant(constant: Attribute, type: Type) -> Any:
    program = as_program(constant)
    (own,) = program.type.results
    if stored(type).element is not own.element:
        raise FoldcheckError(f"{str(constant)[:80]} is no constant of {type}")
    return run(program).results[0]


def _listed(parts: Any, scalar: Type) -> Any:
    if not isinstance(scalar, ComplexType):
        return parts.tolist()
    return tuple(parts.tolist()) if parts.ndim == 1 else [_listed(row, scalar) for row in parts]


def _read(value: Any, type: Type | None, scalar: Type) -> tuple[tuple[int, ...], Data]:
    data: Data | None
    stated = (None,) if type is None else _extents(type)
    if isinstance(value, np.ndarray):
        shape = value.shape[: len(stated)]
        data = _from_array(value, scalar)
    else:
        shape, rows = (), [value]
        while len(shape) < len(stated) and all(isinstance(row, list) for row in rows):
            lengths = {*map(len, rows)} or {stated[len(shape)] or 0}
            if len(lengths) > 1:
                break
            shape, rows = (*shape, *lengths), [item for row in rows for item in row]
        data = _from_lanes(rows, scalar) if len(shape) == len(stated) else None
    fits = len(shape) == len(stated) and all(
        n in (None, m) for n, m in zip(stated, shape, strict=True)
    )
    if data is None or not fits:
        raise FoldcheckError(f"{str(value)[:80]} does not have the shape of {type}")
    return shape, data


def _extents(type: Type) -> tuple[int | None, ...]:
    if not isinstance(type, ShapedType):
        if type.element is not type:
            raise Unsupported(f"an argument of {type} has no rank")
        return ()
    return (*type.shape, *(cell_shape(type.element) if isinstance(type, MemRefType) else ()))


def _from_lanes(lanes: list[Any], scalar: Type) -> Data:
    part = scalar_of(scalar)
    if part is not scalar:
        lanes = [x for lane in lanes for x in (lane if isinstance(lane, tuple) else (lane, lane))]
    encode = part.format.encode if isinstance(part, FloatType) else int
    bits = [encode(x) if isinstance(x, float) else x or 0 for x in lanes]
    mask = (1 << getattr(part, "width", 32)) - 1
    return packed(scalar, [int(x) & mask for x in bits], [x is None for x in lanes])


def _from_array(array: Any, scalar: Type) -> Data:
    values, poison = np.ma.getdata(array).reshape(-1), np.ma.getmaskarray(array).reshape(-1)
    if values.dtype.kind == "f" and scalar.text in _NATIVE_FLOATS:
        values = values.astype(_NATIVE_FLOATS[scalar.text])
        return packed(scalar, values.view(f"u{values.itemsize}"), poison)
    if values.dtype.kind in "iub" and getattr(scalar, "width", 128) <= 64:
        return packed(scalar, values.astype(np.uint64) & (1 << scalar.width) - 1, poison)  # type: ignore[attr-defined]
    lanes = [(x.real, x.imag) if isinstance(x, complex) else x for x in array.reshape(-1).tolist()]
    return _from_lanes(lanes, scalar)
