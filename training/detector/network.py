"""The detector and its teacher. Both give a score and a box for every cell at strides 8 and 16."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.detector.backbone import MobileNet
from training.detector.resnet import ResNet
from training.layers import ConvNorm

STRIDES = (8, 16)
# What an untrained cell says: a chance of 1 %, and a box of about 2 x 4.5 strides around itself.
PRIOR = (0.0, 0.0, 0.7, 1.5, -4.6)


class Prediction(NamedTuple):
    """`maps` are N x rows x columns x 5: the centre's offset and the log of the size, both in strides, and a logit."""

    maps: list[Tensor]
    features: list[Tensor]


class Network(nn.Module):
    """A backbone, a top-down pyramid and one small head for each stride."""

    def __init__(self, backbone: MobileNet | ResNet, width: int, mixer: Callable[[int], nn.Module]) -> None:
        super().__init__()
        self.backbone, self.width = backbone, width
        self.head = nn.ModuleDict(
            {
                "lateral": nn.ModuleList(ConvNorm(channels, width, relu=False) for channels in backbone.channels),
                "merge": nn.ModuleList(mixer(width) for _ in STRIDES),
                "tower": nn.ModuleList(mixer(width) for _ in STRIDES),
                "predict": nn.ModuleList(nn.Linear(width, 5) for _ in STRIDES),
            }
        )
        for layer in self.head.predict:
            nn.init.normal_(layer.weight, std=0.01)
            layer.bias.data = torch.tensor(PRIOR)

    def forward(self, images: Tensor) -> Prediction:
        levels = [lateral(x) for lateral, x in zip(self.head.lateral, self.backbone(images), strict=True)]
        for i in (1, 0):
            levels[i] = self.head.merge[i](levels[i] + functional.interpolate(levels[i + 1], scale_factor=2.0))
        features = [tower(x) for tower, x in zip(self.head.tower, levels, strict=False)]
        with torch.autocast(images.device.type, enabled=False):
            maps = [layer(x.permute(0, 2, 3, 1).float()) for layer, x in zip(self.head.predict, features, strict=True)]
        return Prediction(maps, features)


def student() -> Network:
    """The network that ships."""
    return Network(MobileNet(), 64, lambda n: nn.Sequential(ConvNorm(n, n, 5, groups=n), ConvNorm(n, n)))


def teacher() -> Network:
    """Some twenty times the student's work, on a backbone that has seen all of COCO."""
    return Network(ResNet(), 128, lambda n: nn.Sequential(ConvNorm(n, n, 3), ConvNorm(n, n, 3)))


class Cells(NamedTuple):
    """Both strides' cells in one list: N x C corner boxes and logits, and C centres and strides, in pixels."""

    boxes: Tensor
    logits: Tensor
    centres: Tensor
    strides: Tensor


def decode(maps: list[Tensor]) -> Cells:
    grids = []
    for level, stride in zip(maps, STRIDES, strict=True):
        rows, columns = ((torch.arange(n, device=level.device) + 0.5) * stride for n in level.shape[1:3])
        y, x = torch.meshgrid(rows, columns, indexing="ij")
        grids.append(torch.stack([x, y, torch.full_like(x, stride)], -1).flatten(0, 1))
    centres, strides = torch.cat(grids).split(2, -1)
    offsets, sizes, logits = torch.cat([level.flatten(1, 2) for level in maps], 1).split(2, -1)
    middles, halves = centres + offsets * strides, sizes.clamp(max=6).exp() * strides / 2
    return Cells(torch.cat([middles - halves, middles + halves], -1), logits[..., 0], centres, strides)
