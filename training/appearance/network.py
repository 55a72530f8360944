"""Table I of Parate et al. The table names no activation; ReLU is chosen because it is free in int8."""

from torch import Tensor, nn

from training.layers import ConvNorm

DESCRIPTOR_LENGTH = 128


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.body = nn.Sequential(ConvNorm(inputs, outputs, 3, stride), ConvNorm(outputs, outputs, 3, relu=False))
        self.skip = nn.Identity() if stride == 1 else ConvNorm(inputs, outputs, 1, stride, relu=False)

    def forward(self, x: Tensor) -> Tensor:
        return (self.body(x) + self.skip(x)).relu()


class Descriptor(nn.Module):
    """BGR crops of 0 to 255, `height` by half that, in; 128 numbers out, not yet of unit length."""

    def __init__(self, height: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            ConvNorm(3, 32, 3),
            ConvNorm(32, 32, 3),
            nn.MaxPool2d(3, 2, 1),
            Residual(32, 32),
            Residual(32, 32),
            Residual(32, 64, 2),
            Residual(64, 64),
            Residual(64, 128, 2),
            Residual(128, 128),
        )
        self.dropout = nn.Dropout(0.3)
        # The dense layer and its normalisation, as a convolution the size of the last map, so that they fuse.
        self.dense = nn.Sequential(
            nn.Conv2d(128, DESCRIPTOR_LENGTH, (height // 8, height // 16), bias=False),
            nn.BatchNorm2d(DESCRIPTOR_LENGTH),
        )

    def forward(self, crops: Tensor) -> Tensor:
        return self.dense(self.dropout(self.features(crops))).flatten(1)
