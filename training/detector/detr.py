"""DETR (Carion et al., ECCV 2020) run straight from its published weights, for people only."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from training.detector.resnet import DETR, ResNet
from training.loop import DEVICE
from training.sources import pretrained

# From the model's config.json.
WIDTH, HEADS, LAYERS, PERSON = 256, 8, 6, 1


def sine_positions(rows: int, columns: int) -> Tensor:
    """The fixed position code of each cell, row by row."""
    periods = 10000 ** (torch.arange(WIDTH // 4, device=DEVICE) / (WIDTH // 4))

    def code(count: int) -> Tensor:
        angles = torch.arange(1, count + 1, device=DEVICE)[:, None] * (2 * math.pi / count) / periods
        return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)

    return torch.cat([code(rows).repeat_interleave(columns, 0), code(columns).repeat(rows, 1)], 1)


class Detr:
    def __init__(self) -> None:
        self._backbone = ResNet().to(DEVICE, memory_format=torch.channels_last)
        self._weights = {name.removeprefix("model."): value.to(DEVICE) for name, value in pretrained(DETR).items()}

    @torch.no_grad()
    def people(self, images: Tensor) -> Tensor:
        """For each BGR image, 100 rows of x1, y1, x2, y2 (as shares of its size) and the chance of a person."""
        with torch.autocast(DEVICE.type, torch.float16, enabled=DEVICE.type == "cuda"):
            features = functional.conv2d(self._backbone(images)[-1], *self._pair("input_projection"))
            positions = sine_positions(*features.shape[2:])
            x = self._decode(self._encode(features.flatten(2).mT, positions), positions).float()
        chances = self._linear("class_labels_classifier", x).softmax(-1)[..., PERSON, None]
        for layer in range(2):
            x = self._linear(f"bbox_predictor.layers.{layer}", x).relu()
        centres, sizes = self._linear("bbox_predictor.layers.2", x).sigmoid().chunk(2, -1)
        return torch.cat([centres - sizes / 2, centres + sizes / 2, chances], -1)

    def _encode(self, x: Tensor, positions: Tensor) -> Tensor:
        for layer in (f"encoder.layers.{i}" for i in range(LAYERS)):
            x = self._feed_forward(layer, self._attend(f"{layer}.self_attn", x, positions, x, positions))
        return x

    def _decode(self, memory: Tensor, positions: Tensor) -> Tensor:
        queries = self._weights["query_position_embeddings.weight"]
        x = torch.zeros_like(queries).expand(len(memory), -1, -1)
        for layer in (f"decoder.layers.{i}" for i in range(LAYERS)):
            x = self._attend(f"{layer}.self_attn", x, queries, x, queries)
            x = self._feed_forward(layer, self._attend(f"{layer}.encoder_attn", x, queries, memory, positions))
        return self._norm("decoder.layernorm", x)

    def _attend(self, name: str, x: Tensor, x_code: Tensor, other: Tensor, other_code: Tensor) -> Tensor:
        query, key, value = (
            self._linear(f"{name}.{part}_proj", tokens).unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for part, tokens in zip("qkv", (x + x_code, other + other_code, other), strict=True)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        return self._norm(f"{name}_layer_norm", x + self._linear(f"{name}.out_proj", mixed))

    def _feed_forward(self, layer: str, x: Tensor) -> Tensor:
        hidden = self._linear(f"{layer}.fc1", x).relu()
        return self._norm(f"{layer}.final_layer_norm", x + self._linear(f"{layer}.fc2", hidden))

    def _linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, *self._pair(name))

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, (WIDTH,), *self._pair(name))

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
