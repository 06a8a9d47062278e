"""`transfer_read` and `transfer_write`."""

from foldcheck.dialects import Builder
from foldcheck.ir import Operation
from foldcheck.semantics import registry
from foldcheck.strategies.dialects.vector import transfer_plans
from foldcheck.strategies.dialects.vector.masking import Draft, Maskable

_MASK_CHANCE = 0.3


class TransferRead(Maskable, of="vector.transfer_read"):
    weight = 9
    fed_by = "transfer_write"

    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        if builder.draw.chance(0.25):
            transfer_plans.add_writes(builder, TransferWrite.op)
        else:
            cls.feed(builder)
        return transfer_plans.draft_read(builder, 0.0 if masked else _MASK_CHANCE)


class TransferWrite(Maskable, of="vector.transfer_write"):
    weight = 9
    fed_by = "transfer_read transfer_write transfer_write"

    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        if builder.draw.chance(0.3):
            read = transfer_plans.draft_read(builder, _MASK_CHANCE)
            TransferRead.emit(builder, read.operands, read.types, read.attributes)
        else:
            cls.feed(builder)
        return transfer_plans.draft_write(builder, 0.0 if masked else _MASK_CHANCE)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        op = super().generate(builder)
        user = registry.lookup("tensor.insert_slice")
        if op.results and user and builder.knows(user.name) and builder.draw.chance(0.06):
            builder.grow(1, [user])
        return op
