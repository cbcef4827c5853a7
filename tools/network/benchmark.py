#!/usr/bin/env python3
"""Times the networks and their convolutions in PyTorch, in single precision, as mixel-convolution does in mixel."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import torch
from export import fold_norm
from networks import LAYERS, Network, convolution
from tasks import BOX

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
LAYOUTS = (torch.contiguous_format, torch.channels_last_3d)


def median_ms(run: Callable[[], torch.Tensor], calls: int) -> float:
    """Of one call. On a GPU, several in a row hide the wait for the last."""
    times = []
    for _ in range(12):
        started = time.perf_counter()
        for _ in range(calls):
            answer = run()
        answer[(0,) * answer.dim()].item()
        times.append(1000 * (time.perf_counter() - started) / calls)
    return statistics.median(times[3:])


@torch.no_grad()
def main() -> None:
    # Tensor cores would round the operands to 10 bits.
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    calls = 10 if DEVICE.type == "cuda" else 1
    print(f"PyTorch {torch.__version__} on {DEVICE.type}")
    for name, shape in (("locator", (80, 64, 56)), ("labeller", BOX)):
        network = Network(name).eval()
        for layer in network.layers:
            fold_norm(network, layer)
        run = partial(network.to(DEVICE, memory_format=torch.channels_last_3d), torch.rand(1, *shape, device=DEVICE))
        print(f"{name}: {median_ms(run, calls):.2f} ms")
    cubes = {layer.outputs: layer for layer in LAYERS["labeller"] if layer.kind == "cube"}
    for level, layer in enumerate(cubes.values()):
        cell = 2 << level
        source = torch.rand(1, layer.inputs, *(side // cell for side in BOX), device=DEVICE)
        ms = min(
            median_ms(partial(convolution(layer).to(DEVICE, memory_format=each), source.to(memory_format=each)), calls)
            for each in LAYOUTS
        )
        print(f"{layer.outputs} at {cell} mm: {2 * 27 * layer.outputs * source.numel() / ms / 1e6:.0f} GFLOP/s")


if __name__ == "__main__":
    main()
