#!/usr/bin/env python3
"""Trains one of the two networks on scans that it paints. Run again, it goes on from its checkpoint."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from anatomy import Population
from networks import Network
from tasks import Labelling, Locating, Task

TASKS: dict[str, Callable[[Population, torch.device], Task]] = {"labeller": Labelling, "locator": Locating}
PEAK_RATE, WARM_UP_STEPS = 3e-3, 100
# The rate falls over the last part of the steps. For the very last, the batch norms use their running statistics,
# as they will in mixel.
DECAY_SHARE, FROZEN_SHARE = 0.7, 0.15


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=TASKS)
    parser.add_argument("heads", type=Path, help="the file that pack.py wrote")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, required=True, help="in all, over however many runs")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="save and stop after this long")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


class Optimiser:
    """Muon for the convolutions of the hidden layers, which then learn in far fewer steps, and AdamW for the rest."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.hidden = [
            network.convolutions[layer.name].weight for layer in network.layers if layer.kind in ("cube", "down")
        ]
        # Muon takes matrices. These share the weights' memory.
        self.matrices = [self.matrix_of(weights.detach()) for weights in self.hidden]
        rest = [values for values in network.parameters() if not any(values is weights for weights in self.hidden)]
        self.parts = [
            torch.optim.Muon(self.matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, weight_decay=0.01, betas=(0.9, 0.99), fused=True),
        ]

    @staticmethod
    def matrix_of(weights: torch.Tensor) -> torch.Tensor:
        return weights.movedim(1, -1).view(len(weights), -1)

    def step(self, rate: float) -> None:
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1)
        for matrix, weights in zip(self.matrices, self.hidden, strict=True):
            matrix.grad = self.matrix_of(weights.grad)
        for part in self.parts:
            part.param_groups[0]["lr"] = rate
            part.step()
        self.network.zero_grad()


def main() -> None:
    arguments, started = parse_arguments(), time.monotonic()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(arguments.seed)
    task = TASKS[arguments.network](Population(arguments.heads, device), device)
    network = Network(arguments.network).to(device, memory_format=torch.channels_last_3d)
    optimiser = Optimiser(network)
    step = 0
    if arguments.checkpoint.exists():
        stored = torch.load(arguments.checkpoint, map_location=device)
        network.load_state_dict(stored["network"])
        for part, state in zip(optimiser.parts, stored["optimiser"], strict=True):
            part.load_state_dict(state)
        step = stored["step"]

    def save() -> None:
        moments = [part.state_dict() for part in optimiser.parts]
        staged = arguments.checkpoint.with_suffix(".tmp")
        torch.save({"network": network.state_dict(), "optimiser": moments, "step": step}, staged)
        staged.replace(arguments.checkpoint)

    recent = []
    while step < arguments.steps and time.monotonic() - started < arguments.seconds:
        # Each step has its own seed, so a resumed run paints the same new scans as an unbroken one.
        task.canvas.rng = np.random.default_rng((arguments.seed, step))
        torch.manual_seed(task.canvas.rng.integers(1 << 62))
        left = 1 - step / arguments.steps
        if network.training != (left > FROZEN_SHARE):
            network.train(left > FROZEN_SHARE)
        images, wanted = task.batch()
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            logits = network(images)
        loss, figures = task.loss(logits, wanted)
        loss.backward()
        optimiser.step(PEAK_RATE * min((step + 1) / WARM_UP_STEPS, 1, left / DECAY_SHARE + 0.005))
        recent.append(figures)
        step += 1
        if step % 1000 == 0 or step in (10, 100):
            means = " ".join(f"{mean:.2f}" for mean in torch.stack(recent).mean(0).tolist())
            print(f"{arguments.network} step {step}, {time.monotonic() - started:.0f} s: {means}", flush=True)
            recent.clear()
            save()
    save()
    print(f"{arguments.network} stopped at step {step}")


if __name__ == "__main__":
    main()
