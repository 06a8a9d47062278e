"""The structured ops that move lanes: `fill`, `copy`, `transpose` and `broadcast`."""

from foldcheck.dialects import Integers, attribute, spelled
from foldcheck.dialects.linalg.structured import Maps, Structured, projection
from foldcheck.dialects.tensor.signatures import is_permutation

Cast = spelled("#linalg.type_fn<{}>", "cast_signed", "cast_unsigned")
"""How a named op converts its inputs. The body shows the conversion itself."""


class Move(Structured):
    def implied_body(self) -> str:
        return "0"


class Fill(Move, name="linalg.fill"):
    pass


class Copy(Move, name="linalg.copy"):
    cast = attribute(Cast, default=None)


class Transpose(Move, name="linalg.transpose"):
    permutation = attribute(Integers)

    def is_valid(self) -> bool:
        is_valid = len(self.values) == 2 and is_permutation(self.permutation, len(self.shapes[0]))
        return is_valid and super().is_valid()

    def maps(self) -> Maps:
        rank = len(self.permutation)
        return [projection(rank, range(rank)), projection(rank, self.permutation)]


class Broadcast(Move, name="linalg.broadcast"):
    dimensions = attribute(Integers)

    def maps(self) -> Maps:
        rank = len(self.shapes[-1])
        kept = [axis for axis in range(rank) if axis not in self.dimensions]
        return [projection(rank, kept), projection(rank, range(rank))]
