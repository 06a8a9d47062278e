"""Respells `tosa`, in which many attributes have become constant operands.

An upgrade goes by an op's form, so it needs no release. A downgrade leaves an op alone if the old
form cannot say the same, and the engine then refuses it.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from foldcheck.engines.releases import differences
from foldcheck.engines.releases.restructuring import drop, edit
from foldcheck.ir import (
    I1,
    I8,
    I32,
    I64,
    INDEX,
    ArrayAttr,
    Attribute,
    DenseAttr,
    FloatAttr,
    FloatType,
    IntArrayAttr,
    IntegerAttr,
    IntegerType,
    OpaqueAttr,
    Operation,
    StringAttr,
    Type,
    TypeAttr,
    Value,
    dense_attr,
    float_type,
    integer_attr,
    integer_type,
    integers_of,
    parse_type,
    tensor_type,
)

_F32 = float_type("f32")
_CONSTANTS = ("tosa.const", "tosa.const_shape", "arith.constant")
_NEW_NAMES = {old: new for new, olds in differences.TOSA_NAMES.items() for _, old in olds}
_ENUMS = ("nan_mode", "rounding_mode")
_LISTS = ("kernel", "stride", "pad", "dilation", "out_pad", "out_shape")
_CONVOLUTIONS = ("conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d")
_SHAPES: dict[str, tuple[int, *tuple[str, ...]]] = {
    "reshape": (differences.TOSA_OPERANDS, "new_shape"),
    "slice": (differences.TOSA_OPERANDS, "start", "size"),
    "tile": (differences.TOSA_SHAPES, "multiples"),
}
"""The release that made these attributes operands, and their names."""
_ZERO_POINTS = {
    **dict.fromkeys((*_CONVOLUTIONS, "fully_connected"), (3, "conv", "input_zp", "weight_zp")),
    "matmul": (2, "matmul", "a_zp", "b_zp"),
    **dict.fromkeys(("negate", "avg_pool2d"), (1, "unary", "input_zp", "output_zp")),
}
"""The number of other operands, and the kind and the keys of the old `quantization_info`."""


def upgrade(root: Operation) -> None:
    _respell(root, _Site.upgrade)


def downgrade(root: Operation, major: int) -> None:
    _respell(root, lambda site: site.downgrade(major))


def _respell(root: Operation, step: Callable[["_Site"], None]) -> None:
    """A constant goes once it is absorbed, so that a round trip gives the same ops."""
    absorbed: set[Value] = set()
    for block in list(root.blocks()):
        operations = []
        for op in block.operations:
            if op.dialect == "tosa" and len(op.results) == 1:
                site, old = _Site(op), list(op.operands)
                step(site)
                absorbed.update(value for value in old if value not in op.operands)
                operations += site.added
            operations.append(op)
        block.operations = operations
    while absorbed := absorbed - {value for op in root.walk() for value in op.operands}:
        dead = {value.owner for value in absorbed if value.owner}
        absorbed = {value for op in dead for value in op.operands if _literal(value)}
        for block in root.blocks():
            block.operations = [op for op in block.operations if op not in dead]


def _literal(value: Value) -> DenseAttr | None:
    op = value.owner
    given = op.attributes if op and op.name in _CONSTANTS else {}
    found = given.get("values") or given.get("value")
    return found if isinstance(found, DenseAttr) else None


def _numbers(value: Value) -> tuple[int, ...] | None:
    """Those of a constant. Of floats, only a zero has one."""
    literal = _literal(value)
    if literal and isinstance(type := literal.type.element, FloatType):
        return (0,) if literal.elements in ((0,), (type.format.sign_bit,)) else None
    return integers_of(literal) if literal else None


def _converted(number: FloatAttr, type: FloatType) -> FloatAttr:
    is_negative_zero = number.bits == number.type.format.sign_bit
    value = -0.0 if is_negative_zero else number.type.format.decode(number.bits)
    return FloatAttr(type.format.encode(value), type)


def _is_unsigned(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.sign == "u"


class _Site:
    """One op, and the ops to put before it."""

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.name = _NEW_NAMES.get(op.name, op.name).removeprefix("tosa.")
        self.added: list[Operation] = []
        self.types: list[Any] = [value.type.element for value in (*op.operands, *op.results)]
        self.major = differences.NEWEST

    def take(self, key: str) -> Any:
        value = self.op.attributes.get(key)
        drop(self.op, key)
        return value

    def add(self, name: str, operands: Sequence[Value], type: Type, **given: Attribute) -> Value:
        self.added.append(Operation(name, operands, [type], given))
        return self.added[-1].result

    def constant(
        self, numbers: Sequence[Any], element: Any, shape: Sequence[int] | None = None
    ) -> Value:
        type = tensor_type([len(numbers)] if shape is None else shape, element)
        values = dense_attr([n % (1 << element.width) for n in numbers], type)
        key = "value" if self.major < differences.TOSA_OPERANDS else "values"
        return self.add("tosa.const", (), type, **{key: values})

    def shape(self, numbers: Sequence[int]) -> Value:
        values = dense_attr([n % (1 << 64) for n in numbers], tensor_type([len(numbers)], INDEX))
        type = parse_type(f"!tosa.shape<{len(numbers)}>")
        return self.add("tosa.const_shape", (), type, values=values)

    def rename(self, old: str, new: str) -> None:
        if old in self.op.attributes and new not in self.op.attributes:
            edit(self.op, **{new: self.take(old)})

    def retype(self, key: str, type: IntegerType) -> None:
        if isinstance(given := self.op.attributes.get(key), IntegerAttr):
            edit(self.op, **{key: integer_attr(given.value, type)})

    def listed(self, numbers: Sequence[int], type: IntegerType = I64) -> Attribute:
        if self.major >= differences.TOSA_ARRAYS:
            return IntArrayAttr(tuple(numbers), type)
        return ArrayAttr(tuple(integer_attr(n, type) for n in numbers))

    def relist(self) -> None:
        for key in self.op.attributes.keys() & _LISTS:
            if numbers := integers_of(self.op.attributes[key]):
                edit(self.op, **{key: self.listed(numbers)})

    def upgrade(self) -> None:
        op, name = self.op, self.name
        op.name = f"tosa.{name}"
        if name in ("const", "const_shape"):
            self.rename("value", "values")
        self.retype("axis", I32)
        self.relist()
        if isinstance(twice := op.attributes.get("double_round"), IntegerAttr):
            drop(op, "double_round")
            edit(op, rounding_mode=StringAttr("DOUBLE_ROUND" if twice.bits else "SINGLE_ROUND"))
        for key in _ENUMS:
            if isinstance(case := op.attributes.get(key), StringAttr):
                edit(op, **{key: OpaqueAttr(f"#tosa.{key}<{case.value}>")})
        # Some releases print the default, and others leave it out.
        if op.attributes.get("nan_mode") == OpaqueAttr("#tosa.nan_mode<PROPAGATE>"):
            drop(op, "nan_mode")
        # A quantized element type has no meaning, and no constants.
        if not op.operands or not all(map(_is_plain, (self.types[0], self.types[-1]))):
            return
        if name in _SHAPES and len(op.operands) == 1:
            keys = _SHAPES[name][1:]
            if op.attributes.keys() >= {*keys}:
                op.operands += [self.shape(integers_of(self.take(key)) or ()) for key in keys]
        if name in _ZERO_POINTS and len(op.operands) == _ZERO_POINTS[name][0]:
            self._add_zero_points(*_ZERO_POINTS[name][2:])
        getattr(self, f"_upgrade_{name}", lambda: None)()

    def _quantization(self) -> dict[str, int]:
        text = str(self.take("quantization_info"))
        return {key: int(number) for key, number in re.findall(r"(\w+) = (-?\d+)", text)}

    def _add_zero_points(self, *keys: str) -> None:
        if not _is_plain(self.types[1]):
            return
        op, numbers = self.op, self._quantization()
        op.operands += [
            self.constant([numbers.get(key, 0)], type)
            for key, type in zip(keys, self.types, strict=False)
        ]
        if self.name in (*_CONVOLUTIONS, "avg_pool2d") and "acc_type" not in op.attributes:
            is_widened = self.name == "avg_pool2d" and isinstance(self.types[0], IntegerType)
            edit(op, acc_type=TypeAttr(I32 if is_widened else self.types[-1]))
        # The result's type says the same.
        drop(op, "out_shape")

    def _upgrade_mul(self) -> None:
        if len(self.op.operands) == 2:
            shift = self.take("shift")
            self.op.operands.append(self.constant([shift.value if shift else 0], I8))

    def _upgrade_transpose(self) -> None:
        if len(self.op.operands) == 2 and (perms := _numbers(self.op.operands[1])) is not None:
            edit(self.op, perms=IntArrayAttr(perms, I32))
            del self.op.operands[1]

    def _upgrade_pad(self) -> None:
        operands, type = self.op.operands, self.types[0]
        if len(operands) > 1 and isinstance(self.types[1], IntegerType):
            if (amounts := _numbers(operands[1])) is None:
                return
            operands[1] = self.shape(amounts)
        zero = self._quantization().get("input_zp", 0)
        if len(operands) == 2:
            operands.append(self.constant([zero], type))
        elif getattr(operands[-1].type, "rank", 1) == 0:
            if literal := _literal(operands[-1]):
                operands[-1] = self.constant(literal.elements, type)
            else:
                parts = [operands[-1], self.shape([1])]
                operands[-1] = self.add("tosa.reshape", parts, tensor_type([1], type))

    def _upgrade_reluN(self) -> None:
        self.op.name = "tosa.clamp"
        edit(self.op, min_int=integer_attr(0), min_fp=FloatAttr(0, _F32))
        self._upgrade_clamp()

    def _upgrade_clamp(self) -> None:
        type = self.types[0]
        for end in ("min", "max"):
            if f"{end}_val" in self.op.attributes:
                continue
            integer, real = self.take(f"{end}_int"), self.take(f"{end}_fp")
            if isinstance(type, FloatType) and isinstance(real, FloatAttr):
                edit(self.op, **{f"{end}_val": _converted(real, type)})
            elif isinstance(type, IntegerType) and isinstance(integer, IntegerAttr):
                least = 0 if _is_unsigned(type) else -1 << type.width - 1
                value = min(max(integer.value, least), least + (1 << type.width) - 1)
                edit(self.op, **{f"{end}_val": integer_attr(value, type)})

    def _upgrade_rescale(self) -> None:
        op = self.op
        keys = {"multiplier", "shift", "input_zp", "output_zp", "scale32"}
        if len(op.operands) != 1 or not op.attributes.keys() >= keys:
            return
        width = 32 if op.attributes["scale32"] == integer_attr(1, I1) else 16
        for key, type in ("multiplier", integer_type(width)), ("shift", I8):
            op.operands.append(self.constant(integers_of(self.take(key)) or (0,), type))
        for side, element in zip(("input", "output"), self.types, strict=True):
            zero, key = self.take(f"{side}_zp").value, f"{side}_unsigned"
            op.operands.append(self.constant([zero], element))
            edit(op, **{key: op.attributes.get(key, integer_attr(_is_unsigned(element), I1))})

    def downgrade(self, major: int) -> None:
        op, name, self.major = self.op, self.name, major
        for key in _ENUMS:
            if major < differences.TOSA_ENUMS and isinstance(
                case := op.attributes.get(key), OpaqueAttr
            ):
                edit(op, **{key: StringAttr(case.body)})
        if major >= differences.TOSA_OPERANDS:
            return
        if name in ("const", "const_shape"):
            self.rename("values", "value")
        if major < differences.TOSA_NARROW_NUMBERS:
            self.retype("axis", I64)
        if (mode := self.take("rounding_mode")) is not None:
            edit(op, double_round=integer_attr(mode == StringAttr("DOUBLE_ROUND"), I1))
        if name in _SHAPES and major < _SHAPES[name][0]:
            keys = _SHAPES[name][1:]
            if lists := self._absorb(len(keys)):
                edit(op, **{key: self.listed(x) for key, x in zip(keys, lists, strict=True)})
        if name in _ZERO_POINTS and len(op.operands) > _ZERO_POINTS[name][0]:
            self._drop_zero_points(*_ZERO_POINTS[name][1:])
        getattr(self, f"_downgrade_{name}", lambda: None)()
        self.relist()

    def _absorb(self, count: int) -> list[Any]:
        """Removes the last operands if they are all constants, and gives the numbers of each."""
        lists = [_numbers(value) for value in self.op.operands[-count:]]
        if len(self.op.operands) <= count or None in lists:
            return []
        del self.op.operands[-count:]
        return lists

    def _drop_zero_points(self, kind: str, *keys: str) -> None:
        op, lists = self.op, self._absorb(2)
        is_needed = kind == "conv" and isinstance(self.types[0], IntegerType)
        if lists and (is_needed or any(map(any, lists))):
            entries = ", ".join(f"{key} = {x[0]}" for key, x in zip(keys, lists, strict=True))
            edit(op, quantization_info=OpaqueAttr(f"#tosa.{kind}_quant<{entries}>"))
        since = differences.TOSA_SHAPES if kind == "conv" else differences.TOSA_POOL_ACCUMULATOR
        if self.major < since:
            drop(op, "acc_type")
        if self.name == "transpose_conv2d":
            shape = getattr(op.result.type, "shape", (None,) * 4)
            edit(op, out_shape=self.listed([n or -1 for n in shape]))

    def _downgrade_mul(self) -> None:
        if self.major < differences.TOSA_SHAPES and len(self.op.operands) == 3:
            type = I32 if self.major < differences.TOSA_NARROW_NUMBERS else I8
            for (shift,) in self._absorb(1):
                edit(self.op, shift=integer_attr(shift, type))

    def _downgrade_transpose(self) -> None:
        if "perms" in self.op.attributes:
            self.op.operands.append(self.constant(integers_of(self.take("perms")) or (), I32))

    def _downgrade_pad(self) -> None:
        operands, type = self.op.operands, self.types[0]
        if len(operands) != 3 or (amounts := _numbers(operands[1])) is None:
            return
        if self.major < differences.TOSA_SHAPES:
            operands[1] = self.constant(amounts, I64, [len(amounts) // 2, 2])
        filler, scalar = operands.pop(), tensor_type([], type)
        if literal := _literal(filler):
            operands += [self.constant(literal.elements, type, [])] if any(literal.elements) else []
        elif (op := filler.owner) and op.name == "tosa.reshape" and op.operands[0].type is scalar:
            operands.append(op.operands[0])
        else:
            operands.append(self.add("tosa.reshape", [filler], scalar, new_shape=self.listed(())))

    def _downgrade_clamp(self) -> None:
        for end in ("min", "max"):
            given = self.take(f"{end}_val")
            if isinstance(given, FloatAttr):
                type = _F32 if self.major < differences.TOSA_NARROW_NUMBERS else given.type
                real, integer = _converted(given, type), 0
            elif isinstance(given, IntegerAttr):
                real, integer = FloatAttr(_F32.format.encode(float(given.value)), _F32), given.value
            else:
                continue
            edit(self.op, **{f"{end}_fp": real, f"{end}_int": integer_attr(integer)})

    def _downgrade_rescale(self) -> None:
        if not (lists := self._absorb(4)):
            return
        op, (multipliers, shifts, *zeros) = self.op, lists
        type = I32 if self.major < differences.TOSA_NARROW_NUMBERS else I8
        edit(op, multiplier=self.listed(multipliers, I32), shift=self.listed(shifts, type))
        for side, (zero,), element in zip(("input", "output"), zeros, self.types[::5], strict=True):
            is_unsigned = op.attributes.get(f"{side}_unsigned") == integer_attr(1, I1)
            zero %= 1 << (element.width if is_unsigned or _is_unsigned(element) else 32)
            edit(op, **{f"{side}_zp": integer_attr(zero, I32)})
            if is_unsigned == _is_unsigned(element):
                drop(op, f"{side}_unsigned")


def _is_plain(type: Type) -> bool:
    return isinstance(type, IntegerType | FloatType)
