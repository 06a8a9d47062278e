"""`--emit-lit`: fold configurations written as lit tests."""

from itertools import islice
from pathlib import Path

from foldcheck.campaign.fold_protocol.breaches import seeded_configurations
from foldcheck.errors import FoldcheckError
from foldcheck.oracles.invariants import lit

_CHUNKS_PER_FILE = 100


def export_lit(folder: Path, seed: int, configurations: int) -> str:
    """Writes lit files, and returns a sentence on what they hold."""
    drawn = list(dict.fromkeys(islice(seeded_configurations(seed), configurations)))
    kept = list(filter(lit.is_expressible, drawn))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for n, start in enumerate(range(0, len(kept), _CHUNKS_PER_FILE)):
            text = lit.lit_file(kept[start : start + _CHUNKS_PER_FILE])
            (folder / f"fold-protocol-{seed}-{n}.mlir").write_text(text, encoding="utf-8")
    except OSError as error:
        raise FoldcheckError(
            f"cannot write lit tests in {folder}: {error.strerror}; name another folder"
        ) from None
    left_out = f"left out {len(drawn) - len(kept)} that the test ops cannot express"
    return f"Wrote {len(kept)} lit tests in {folder}; {left_out}."
