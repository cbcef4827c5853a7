"""The two U-Nets, each as the list of layers that mixel also runs them from."""

from dataclasses import dataclass

import torch
from classes import CLASSES
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Layer:
    """output = activation(convolution(source)) + added. In a softmax layer, `added` is one level coarser and joins
    the logits."""

    name: str
    # "point" is 1x1x1, "cube" 3x3x3, "down" 2x2x2 with a stride of 2, and "up" the transpose of that.
    kind: str
    source: str
    inputs: int
    outputs: int
    activation: str = "relu"
    added: str = ""


def u_net(widths: tuple[int, ...], depths: tuple[int, ...]) -> list[Layer]:
    """`depths` counts each level's residual convolutions on the way down. The way up has one at each level."""
    layers = [Layer("enter0", "point", "image", 8, widths[0])]

    def residual(name: str) -> None:
        last = layers[-1]
        layers.append(Layer(name, "cube", last.name, last.outputs, last.outputs, added=last.name))

    for level, (width, depth) in enumerate(zip(widths, depths, strict=True)):
        if level > 0:
            layers.append(Layer(f"enter{level}", "down", layers[-1].name, widths[level - 1], width))
        for k in range(depth):
            residual(f"encode{level}{'abcd'[k]}")
    for level in reversed(range(len(widths) - 1)):
        skip = f"encode{level}{'abcd'[depths[level] - 1]}"
        layers.append(Layer(f"join{level}", "up", layers[-1].name, widths[level + 1], widths[level], "none", skip))
        residual(f"decode{level}")
    return layers


# mixel's kernels make 16 channels at a time, so the last layers have spare outputs.
LAYERS = {
    "locator": [*u_net((16, 48, 96), (1, 2, 4)), Layer("answer", "point", "decode0", 16, 16, "none")],
    "labeller": [
        *u_net((16, 32, 64, 96), (1, 2, 2, 3)),
        Layer("coarse_logits", "point", "decode1", 32, 32, "none"),
        Layer("answer", "point", "decode0", 16, len(CLASSES), "softmax", "coarse_logits"),
    ],
}


def cells(volumes: Tensor) -> Tensor:
    """From [batch][x][y][z] to the eight voxels of each cell as channels, with x the fastest."""
    n, x, y, z = volumes.shape
    split = volumes.reshape(n, x // 2, 2, y // 2, 2, z // 2, 2)
    return split.permute(0, 6, 4, 2, 1, 3, 5).reshape(n, 8, x // 2, y // 2, z // 2)


def convolution(layer: Layer) -> nn.Module:
    if layer.kind == "up":
        return nn.ConvTranspose3d(layer.inputs, layer.outputs, 2, 2)
    size, stride, padding = {"point": (1, 1, 0), "cube": (3, 1, 1), "down": (2, 2, 0)}[layer.kind]
    return nn.Conv3d(layer.inputs, layer.outputs, size, stride, padding, bias=layer.activation != "relu")


class Network(nn.Module):
    """It returns the last layer's logits, before any softmax."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.layers = LAYERS[name]
        self.convolutions = nn.ModuleDict({layer.name: convolution(layer) for layer in self.layers})
        self.norms = nn.ModuleDict(
            {layer.name: nn.BatchNorm3d(layer.outputs) for layer in self.layers if layer.activation == "relu"}
        )

    def forward(self, image: Tensor) -> Tensor:
        made = {"image": cells(image).contiguous(memory_format=torch.channels_last_3d)}
        for layer in self.layers:
            values = self.convolutions[layer.name](made[layer.source])
            if layer.activation == "relu":
                values = self.norms[layer.name](values).relu_()
            if layer.activation == "softmax":
                values = values + functional.interpolate(made[layer.added][:, : layer.outputs], scale_factor=2.0)
            elif layer.added:
                values = values + made[layer.added]
            made[layer.name] = values
        return made["answer"]
