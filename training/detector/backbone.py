"""A shortened MobileNetV4-Conv-Small (Qin et al., ECCV 2024): only convolutions and ReLU, so it all runs in int8."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.detector.resnet import IMAGENET_DEVIATION
from training.layers import ConvNorm
from training.sources import pretrained

MOBILENET = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
STEM_FITTING_STEPS = 600


class InvertedBottleneck(nn.Module):
    """The paper's universal block. A kernel of 0 leaves that depthwise step out. Names are those of timm's weights."""

    def __init__(self, inputs: int, outputs: int, first: int, middle: int, expansion: int, stride: int = 1) -> None:
        super().__init__()
        wide = inputs * expansion
        self.residual = stride == 1
        self.dw_start = ConvNorm(inputs, inputs, first, groups=inputs, relu=False) if first else nn.Identity()
        self.pw_exp = ConvNorm(inputs, wide)
        self.dw_mid = ConvNorm(wide, wide, middle, stride, groups=wide) if middle else nn.Identity()
        self.pw_proj = ConvNorm(wide, outputs, relu=False)

    def forward(self, x: Tensor) -> Tensor:
        y = self.pw_proj(self.dw_mid(self.pw_exp(self.dw_start(x))))
        return x + y if self.residual else y


class MobileNet(nn.Module):
    """BGR pixels of 0 to 255 in; features at strides 8, 16 and 32 out."""

    channels = (64, 96, 128)

    def __init__(self) -> None:
        super().__init__()
        block = InvertedBottleneck
        self.stem = ConvNorm(3, 16, 3, 2)  # half the published width: at full resolution it is the dearest layer
        self.blocks = nn.Sequential(
            nn.Sequential(ConvNorm(16, 32, 3, 2), ConvNorm(32, 32)),
            nn.Sequential(ConvNorm(32, 96, 3, 2), ConvNorm(96, 64)),
            nn.Sequential(
                block(64, 96, 5, 5, 3, 2), *(block(96, 96, 0, 3, 2) for _ in range(4)), block(96, 96, 3, 0, 4)
            ),
            nn.Sequential(block(96, 128, 3, 3, 6, 2), block(128, 128, 5, 5, 4), block(128, 128, 0, 5, 4)),
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        x = self.stem(images)
        return [x := stage(x) for stage in self.blocks][1:]

    @torch.no_grad()
    def start_from_imagenet(self, images: Tensor) -> None:
        """Loads the published weights, and fits the thinner stem to give what the published one gives on `images`."""
        weights = {name.replace(".bn1.", ".bn."): value for name, value in pretrained(MOBILENET).items()}
        self.load_state_dict({k: v for k, v in weights.items() if not k.startswith("blocks.0.0.")}, strict=False)
        full = nn.Sequential(ConvNorm(3, 32, 3, 2), ConvNorm(32, 32, 3, 2, relu=False))
        full[0].conv.weight.copy_(weights["conv_stem.weight"].flip(1) / IMAGENET_DEVIATION[1])
        full[1].conv.weight.copy_(weights["blocks.0.0.conv.weight"])
        for layer, name in zip(full, ("bn1", "blocks.0.0.bn"), strict=True):
            layer.bn.weight.copy_(weights[f"{name}.weight"])
            layer.bn.bias.copy_(weights[f"{name}.bias"])
        wanted = full.to(images.device)(images).relu()
        thin = nn.Sequential(self.stem, self.blocks[0][0]).to(images.device)
        fitter = torch.optim.Adam(thin.parameters(), 0.02)
        for step in range(STEM_FITTING_STEPS):
            fitter.param_groups[0]["lr"] = 0.02 * (1 - step / STEM_FITTING_STEPS)
            chosen = torch.randint(len(images), (16,))
            with torch.enable_grad():
                error = functional.mse_loss(thin(images[chosen]), wanted[chosen])
            fitter.zero_grad()
            error.backward()
            fitter.step()
        print(f"the stem misses {error / wanted.var((0, 2, 3)).mean():.0%} of the published one's variance")
