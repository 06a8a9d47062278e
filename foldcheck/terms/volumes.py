"""Whether a product of extents stays within a limit, as one term with no wide multiplication."""

import math
from collections.abc import Iterable
from typing import Any

from foldcheck.terms.logic import by_serial
from foldcheck.terms.term import FALSE, TRUE, Primitive, Term, node


def _fits_value(term: Term, *extents: Any) -> Any:
    room = term.value
    for extent in extents:
        room = room // (extent + (extent == 0))
    return room != 0


FITS = Primitive("fits", _fits_value, None, hard=True)
FITS.rebuild = lambda old, *extents: volume_fits(extents, old.value)


def volume_fits(extents: Iterable[Term], limit: int) -> Term:
    """Whether the extents other than 0 multiply to at most `limit`, which is below 2**64.

    Leaving out 0 makes it hold of any part of a shape that it holds of.
    """
    unknown = []
    for extent in extents:
        if extent.known is None:
            unknown.append(extent)
        else:
            limit //= extent.known or 1
    if limit == 0:
        return FALSE
    if math.prod([extent.maximum for extent in unknown]) <= limit:
        return TRUE
    if len(unknown) == 1:
        return unknown[0].ule(limit)
    return node(FITS, tuple(sorted(unknown, key=by_serial)), 1, limit)
