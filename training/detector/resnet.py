"""The ResNet-50 inside DETR, which has learnt people from COCO."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.sources import pretrained

DETR = "facebook/detr-resnet-50"
IMAGENET_MEAN, IMAGENET_DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class FrozenNormConv(nn.Module):
    """A convolution that may learn, followed by a batch normalisation that may not."""

    def __init__(self, weights: dict[str, Tensor], conv: str, norm: str, stride: int = 1) -> None:
        super().__init__()
        self.stride = stride
        self.weight = nn.Parameter(weights[f"{conv}.weight"])
        gain = weights[f"{norm}.weight"] * (weights[f"{norm}.running_var"] + 1e-5).rsqrt()
        self.register_buffer("gain", gain.view(-1, 1, 1, 1))
        self.register_buffer("bias", weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain)

    def forward(self, x: Tensor) -> Tensor:
        return functional.conv2d(x, self.weight * self.gain, self.bias, self.stride, self.weight.shape[-1] // 2)


class Bottleneck(nn.Module):
    def __init__(self, weights: dict[str, Tensor], name: str, stride: int) -> None:
        super().__init__()
        self.narrow, self.mix, self.widen = (
            FrozenNormConv(weights, f"{name}.conv{i}", f"{name}.bn{i}", stride if i == 2 else 1) for i in (1, 2, 3)
        )
        self.skip: nn.Module = nn.Identity()
        if f"{name}.downsample.0.weight" in weights:
            self.skip = FrozenNormConv(weights, f"{name}.downsample.0", f"{name}.downsample.1", stride)

    def forward(self, x: Tensor) -> Tensor:
        return (self.widen(self.mix(self.narrow(x).relu_()).relu_()) + self.skip(x)).relu_()


class ResNet(nn.Module):
    """BGR pixels of 0 to 255 in; features at strides 8, 16 and 32 out."""

    channels = (512, 1024, 2048)

    def __init__(self) -> None:
        super().__init__()
        weights = pretrained(DETR, "model.backbone.conv_encoder.model.")
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN).view(3, 1, 1))
        self.register_buffer("deviation", torch.tensor(IMAGENET_DEVIATION).view(3, 1, 1))
        self.stem = FrozenNormConv(weights, "conv1", "bn1", 2).requires_grad_(False)
        self.stages = nn.ModuleList(
            nn.Sequential(*(Bottleneck(weights, f"layer{n}.{i}", 2 if n > 1 and i == 0 else 1) for i in range(depth)))
            for n, depth in enumerate((3, 4, 6, 3), 1)
        )
        self.stages[0].requires_grad_(False)

    def forward(self, images: Tensor) -> list[Tensor]:
        x = functional.max_pool2d(self.stem((images.flip(1) - self.mean) / self.deviation).relu_(), 3, 2, 1)
        return [x := stage(x) for stage in self.stages][1:]
