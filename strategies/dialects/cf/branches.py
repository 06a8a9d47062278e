"""Branches between blocks, and assertions."""

from foldcheck.dialects import Builder
from foldcheck.dialects.cf import branches
from foldcheck.ir import Operation, StringAttr
from foldcheck.strategies.dialects.cf.drawing import add_branches
from foldcheck.strategies.dialects.scf import drawing
from foldcheck.strategies.generator import Generator


class Jump(Generator, of=branches.Jump):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        return add_branches(builder, cls.name)


class Assert(Generator, of="cf.assert"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        return cls.emit(builder, [drawing.promise(builder)], (), {"msg": StringAttr("check")})
