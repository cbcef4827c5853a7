#!/usr/bin/env python3
"""Writes a checkpoint as the two files that mixel runs a network from, and PyTorch's answer for the tests."""

import argparse
from pathlib import Path

import numpy as np
import torch
from networks import LAYERS, Layer, Network
from torch import Tensor
from torch.nn import functional

# mixel stores channels in blocks of this many.
BLOCK = 16
# The test image is as small as mixel's kernels allow.
TEST_SHAPES = {"labeller": (160, 16, 16), "locator": (80, 16, 16)}
TEST_STRIDE = 7


@torch.no_grad()
def fold_norm(network: Network, layer: Layer) -> None:
    """Moves a layer's batch norm into its convolution, and rounds the result to what the file will hold."""
    convolution = network.convolutions[layer.name]
    if layer.name in network.norms:
        convolution = torch.nn.utils.fuse_conv_bn_eval(convolution, network.norms[layer.name])
        network.convolutions[layer.name], network.norms[layer.name] = convolution, torch.nn.Identity()
    for values in convolution.parameters():
        values.copy_(values.half())


def stored_values(network: Network, layer: Layer) -> Tensor:
    """The weights as [output block][input block][z][y][x][input][output], and then the biases."""
    convolution = network.convolutions[layer.name]
    weights = convolution.weight.transpose(0, 1) if layer.kind == "up" else convolution.weight
    weights = weights.permute(1, 4, 3, 2, 0).flatten(1, 3)
    spare = -layer.outputs % BLOCK
    inputs = min(layer.inputs, BLOCK)
    blocks = functional.pad(weights, (0, spare)).unflatten(2, (-1, BLOCK)).unflatten(0, (-1, inputs))
    return torch.cat([blocks.permute(3, 0, 2, 1, 4).flatten(), functional.pad(convolution.bias, (0, spare))])


def table(layers: list[Layer]) -> str:
    rows = [("name", "kind", "source", "inputs", "outputs", "activation", "added")]
    for layer in layers:
        # A pointwise layer on the eight voxels of a cell is a strided one on the image.
        kind, inputs = ("down", 1) if layer.source == "image" else (layer.kind, layer.inputs)
        rows.append(
            (layer.name, kind, layer.source, str(inputs), str(layer.outputs), layer.activation, layer.added or "-")
        )
    return "".join("\t".join(row) + "\n" for row in rows)


@torch.no_grad()
def test_answer(network: Network, name: str) -> Tensor:
    """Every few of the answers, as [z][y][x][output], to an image that tests/network/ makes by the same formula."""
    x, y, z = torch.meshgrid(*(torch.arange(n) for n in TEST_SHAPES[name]), indexing="ij")
    answer = network(((x * x + 3 * y * z + 5 * x * z + y) % 17 / 32 + (x // 6 + y // 5 + z // 7) % 3 / 4)[None])[0]
    if network.layers[-1].activation == "softmax":
        answer = answer.softmax(0)
    return answer.permute(3, 2, 1, 0).flatten()[::TEST_STRIDE]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=LAYERS)
    parser.add_argument("checkpoint", type=Path)
    arguments = parser.parse_args()
    root, name = Path(__file__).resolve().parents[2], arguments.network
    network = Network(name).eval()
    network.load_state_dict(torch.load(arguments.checkpoint, map_location="cpu")["network"])
    for layer in network.layers:
        fold_norm(network, layer)
    values = torch.cat([stored_values(network, layer) for layer in network.layers]).detach()
    values.numpy().astype("<f2").tofile(root / f"volumes/network/{name}.f16")
    (root / f"volumes/network/{name}.tsv").write_text(table(network.layers))
    np.asarray(test_answer(network, name), "<f4").tofile(root / f"tests/network/{name}_answer.f32")


if __name__ == "__main__":
    main()
