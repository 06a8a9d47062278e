"""The rate of `oracles.run`, beside plain numpy on the same work."""

import argparse
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# The interpreter has one thread, so numpy's BLAS gets one too.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from support import parse

from foldcheck.oracles import run

SQUARE = "tensor<256x256xf32>"
MATMUL = f"""func.func @f(%a: {SQUARE}, %b: {SQUARE}, %c: {SQUARE}) -> {SQUARE} {{
  %r = linalg.matmul ins(%a, %b : {SQUARE}, {SQUARE}) outs(%c : {SQUARE}) -> {SQUARE}
  return %r : {SQUARE} }}"""
IMAGE, FILTER, MAPS = (f"tensor<{x}xf32>" for x in ("1x226x226x3", "3x3x3x16", "1x224x224x16"))
CONVOLUTION = f"""func.func @f(%a: {IMAGE}, %b: {FILTER}, %c: {MAPS}) -> {MAPS} {{
  %r = linalg.conv_2d_nhwc_hwcf ins(%a, %b : {IMAGE}, {FILTER}) outs(%c : {MAPS}) -> {MAPS}
  return %r : {MAPS} }}"""
ROW = "memref<200000xf32>"
RECURRENCE = f"""func.func @f(%a: {ROW}, %first: f32) -> tensor<f32> {{
  %half = arith.constant 0.5 : f32
  %last = affine.for %i = 0 to 200000 iter_args(%s = %first) -> f32 {{
    %x = affine.load %a[%i] : {ROW}
    %y = arith.mulf %s, %half : f32
    %z = arith.addf %x, %y : f32
    affine.yield %z : f32 }}
  %r = tensor.from_elements %last : tensor<f32>
  return %r : tensor<f32> }}"""


def matmul(a: Any, b: Any, c: Any) -> Any:
    return a @ b + c


def matmul_in_order(a: Any, b: Any, c: Any) -> Any:
    for k in range(len(b)):
        c = c + a[:, k, None] * b[k]
    return c


def convolution(image: Any, weights: Any, maps: Any) -> Any:
    windows = sliding_window_view(image, weights.shape[:2], axis=(1, 2))
    return maps + np.tensordot(windows, weights, ([4, 5, 3], [0, 1, 2]))


def convolution_in_order(image: Any, weights: Any, maps: Any) -> Any:
    _, height, width, _ = maps.shape
    for y, x, c in np.ndindex(weights.shape[:3]):
        maps = maps + image[:, y : y + height, x : x + width, c, None] * weights[y, x, c]
    return maps


def recurrence(row: Any, total: Any) -> Any:
    total, half = np.float32(total), np.float32(0.5)
    for x in row:
        total = x + total * half
    return total


WORK = {
    "matmul": (MATMUL, 256**3, [matmul_in_order, matmul]),
    "convolution": (CONVOLUTION, 224 * 224 * 16 * 27, [convolution_in_order, convolution]),
    "scalar loop": (RECURRENCE, 200_000, [recurrence]),
}


def timed(runs: int, function: Callable[..., Any], *args: Any, **options: Any) -> tuple[float, Any]:
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = function(*args, **options)
        times.append(time.process_time() - start)
    return min(times), result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="the cheapest of so many counts")
    runs, random = parser.parse_args().runs, np.random.default_rng(0)
    for name, (text, steps, peers) in WORK.items():
        program = parse(text)
        arguments = [random.random(getattr(x, "shape", None), "f4") for x in program.type.inputs]
        seconds, outcome = timed(runs, run, program, *arguments, arrays=True)
        print(f"{name}: {steps / seconds / 1e6:,.1f} million multiply-adds a second")
        for peer in peers:
            own, expected = timed(runs, peer, *arguments)
            np.testing.assert_allclose(outcome.results[0], expected, rtol=1e-4)
            print(f"  {seconds / own:.1f}x the time of {peer.__name__}")


if __name__ == "__main__":
    main()
