"""Market-1501 crops, and the ways in which a detector's crops are worse. Shares and ranges are assumptions."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.lighting import chance, relight, uniform
from training.pictures import read_picture
from training.sources import data_set


def read_crops(part: str) -> tuple[np.ndarray, np.ndarray]:
    """The 128 x 64 BGR crops of train, probe or gallery, and their identities."""
    paths = sorted((data_set("reid") / part).glob("*.jpg"))
    return np.stack([read_picture(path) for path in paths]), np.array([int(p.name.split("_")[0]) for p in paths])


def spoiled(crops: Tensor, height: int) -> Tensor:
    """N x 3 x 128 x 64 crops as a node would get them: badly boxed, partly hidden, small and differently lit."""
    x = hidden(reboxed(crops))
    result = functional.interpolate(x, (height, height // 2), mode="area")
    for distant_px in (44, 32, 24):
        small = functional.interpolate(x, (distant_px, distant_px * 2 // 5), mode="area")
        result = torch.where(chance(x, 0.14), functional.interpolate(small, result.shape[2:], mode="bilinear"), result)
    return relight(result, strength=0.45, grey_share=0.04, night_share=0.03)


def reboxed(crops: Tensor) -> Tensor:
    """Shifts, zooms and mirrors. Market's boxes are wider than a person, so most zooms are inwards."""
    zero, mirror = uniform(crops, 0, 0), torch.where(chance(crops, 0.5), -1.0, 1.0)
    across = [uniform(crops, 0.65, 1.1) * mirror, uniform(crops, -0.08, 0.08), uniform(crops, -0.16, 0.16)]
    down = [zero, uniform(crops, 0.84, 1.1), uniform(crops, -0.1, 0.1)]
    with torch.autocast(crops.device.type, enabled=False):
        rows, columns = (torch.linspace(-1, 1, n, device=crops.device) for n in crops.shape[2:])
        grid = torch.stack([(a * columns + b * rows[:, None] + c)[:, 0] for a, b, c in (across, down)], -1)
        return functional.grid_sample(crops, grid, padding_mode="border", align_corners=True)


def hidden(crops: Tensor) -> Tensor:
    """Covers a rectangle of some crops with that of an unrelated crop."""
    rows, columns = (torch.linspace(0, 1, n, device=crops.device) for n in crops.shape[2:])
    across = (columns - uniform(crops, 0, 1)).abs() < uniform(crops, 0.1, 0.45)
    down = (rows[:, None] - uniform(crops, 0.1, 1)).abs() < uniform(crops, 0.08, 0.3)
    return torch.where(across & down & chance(crops, 0.45), crops.roll(len(crops) // 2, 0).flip(2), crops)
