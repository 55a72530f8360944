"""Random exposure, colour and noise for a whole batch, on the device that trains. Ranges are assumptions."""

import torch
from torch import Tensor


def uniform(images: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """One number for each image of a batch, or for each of its channels."""
    return low + (high - low) * torch.rand(len(images), channels, 1, 1, device=images.device)


def chance(images: Tensor, share: float) -> Tensor:
    """True for about that share of a batch."""
    return uniform(images, 0, 1) < share


def relight(images: Tensor, *, strength: float, grey_share: float, night_share: float) -> Tensor:
    """Varies N x 3 x H x W pixels of 0 to 255. Night is dim, flat and noisy, and mostly grey, as under infrared."""
    x = images / 255
    night = chance(x, night_share)
    grey = chance(x, grey_share) | (night & chance(x, 0.6))
    luma = x.mean(1, keepdim=True)
    x = luma + (x - luma) * (strength * uniform(x, -0.7, 0.5)).exp() * ~grey
    x = x.clamp(0, 1) ** (strength * uniform(x, -0.45, 0.45)).exp()
    gain = (strength * (uniform(x, -0.35, 0.3) + uniform(x, -0.12, 0.12, 3) * ~grey)).exp()
    gain = gain * torch.where(night, uniform(x, 0.15, 0.6), 1.0)
    haze = strength * uniform(x, -0.04, 0.15) * chance(x, 0.4)
    sigma = torch.where(night, uniform(x, 0.005, 0.035), uniform(x, 0, 0.03) * chance(x, 0.3))
    noise = torch.randn_like(x)
    noise = torch.where(grey | chance(x, 0.5), noise[:, :1], noise)
    return ((x * gain * (1 - haze) + haze + sigma * noise).clamp(0, 1) * 255).round()
