"""`mlir-runner`, and the passes that take a program to the LLVM dialect for it."""

import shutil
from pathlib import Path

PASSES = {
    "--arith-expand": r"arith\.(ceil|floor)div",
    "--convert-elementwise-to-linalg": r"(arith\.(?!constant)|math\.).*tensor<",
    "--one-shot-bufferize=bufferize-function-boundaries": "tensor<",
    "--convert-linalg-to-loops": r"linalg\.",
    "--lower-vector-mask": r"vector\.mask\b",
    "--lower-vector-multi-reduction": r"vector\.multi_reduction",
    "--convert-vector-to-scf": r"vector\.transfer",
    "--scf-forall-to-for": r"scf\.forall",
    "--expand-strided-metadata": r"memref\.(subview|\w+_shape|extract_strided)",
    "--affine-expand-index-ops": "linearize_index",
    "--lower-affine": r"affine\.",
    "--convert-scf-to-cf": r"scf\.",
    "--convert-complex-to-standard": r"complex\.(?!re|im|constant|create)",
    "--convert-math-to-funcs": r"math\.[if]powi",
    "--convert-math-to-llvm": r"math\.",
    "--convert-math-to-libm": r"math\.",
    "--convert-vector-to-llvm=force-32bit-vector-indices=false": r"vector\.(?!print)",
    "--convert-to-llvm": "",
    "--reconcile-unrealized-casts": "",
}
"""In order, each with a pattern for the text that needs it."""
LOWERING = list(PASSES)
FROM_TOSA = (
    "func.func(tosa-optional-decompositions,tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-tensor,tosa-to-arith{include-apply-rescale})"
)
"""These are anchored on functions, and so have to stand in a `--pass-pipeline`."""


def runner_command(name: str) -> list[str] | None:
    """With the library that prints. `None` unless both are installed."""
    if (path := shutil.which(name)) is None:
        return None
    libraries = Path(path).resolve().parents[1].glob("lib/libmlir_c_runner_utils.*")
    library = min(libraries, default=None)
    return [name, "--entry-point-result=void", f"--shared-libs={library}"] if library else None
