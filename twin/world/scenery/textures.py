"""Tiling textures made from noise. Their colours are chosen by eye, as blue, green, red."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from actors.arrays import Floats, Image
from twin.streams import stream

_SIDE = 512


@dataclass(frozen=True, eq=False)
class Texture:
    """A square image whose side is a power of two. `weathering` is how much broad patches vary it, to hide repeats."""

    image: Image
    side_m: float = 1.0
    weathering: float = 0.0


def noise(name: str, finest: float, coarsest: float, slope: float = 1.0) -> Floats:
    """Tiling noise of unit variance, with wavelengths in texels. A steeper slope favours the coarse ones."""
    white = stream(0, "texture", name).standard_normal((_SIDE, _SIDE))
    field = np.fft.irfft2(np.fft.rfft2(white) * _gain(finest, coarsest, slope))
    unit: Floats = field / field.std()
    return unit


@lru_cache(maxsize=4)
def _gain(finest: float, coarsest: float, slope: float) -> Floats:
    frequency = np.hypot(np.fft.fftfreq(_SIDE)[:, None], np.fft.rfftfreq(_SIDE))
    gain: Floats = np.exp(-((frequency * finest) ** 2)) * frequency / (frequency + 1 / coarsest) ** (1 + slope)
    return gain


def _mottled(name: str, bgr: tuple[int, int, int], grain: float, patch_bgr: tuple[int, int, int]) -> Floats:
    fine, broad = noise(name, 1.5, 8, 0.8), noise(f"{name} patches", 8, 60, 1.3)
    mottled: Floats = (np.array(bgr) + broad[..., None] * patch_bgr) * (1 + grain * fine[..., None])
    return mottled


def _laid(name: str, base: Floats, columns: int, rows: int, joint: float, stagger: bool = True) -> Floats:
    """Bricks, slabs or tiles, each of its own shade. `joint` multiplies the colour between them."""
    y, x = np.mgrid[:_SIDE, :_SIDE]
    row, down = np.divmod(y, _SIDE // rows)
    column, across = np.divmod((x + stagger * (row % 2) * (_SIDE // columns // 2)) % _SIDE, _SIDE // columns)
    shades = stream(0, "texture", name, "units").normal(1, 0.045, (rows, columns))[row, column]
    laid: Floats = base * np.where((down < 2) | (across < 2), joint, shades)[..., None]
    return laid


def _ribbed() -> Floats:
    ribs = 1 + 0.09 * np.sin(np.arange(_SIDE) * 2 * np.pi / 32)
    return _mottled("cladding", (228, 228, 228), 0.01, (3, 3, 3)) * ribs[:, None]


# How to paint each material, the metres that its image spans, and its weathering.
_MATERIALS: dict[str, tuple[Callable[[], Floats], float, float]] = {
    "plain": (lambda: np.full((1, 1, 3), 255.0), 1, 0),
    "patches": (lambda: 128 + noise("light", 3, 90, 1.4)[..., None] * (7, 7, 7) + _dry(), 110, 0),
    "grass": (lambda: _mottled("grass", (76, 126, 106), 0.1, (2, 2, 3)), 9, 1),
    "gravel": (lambda: _mottled("gravel", (142, 160, 168), 0.09, (4, 4, 4)), 7, 0.4),
    "asphalt": (lambda: _mottled("asphalt", (102, 100, 99), 0.05, (2, 2, 2)), 7, 0.4),
    "paving": (lambda: _laid("paving", _mottled("paving", (158, 165, 166), 0.025, (3, 3, 3)), 8, 16, 0.76), 7.2, 0.35),
    "brick": (lambda: _laid("brick", _mottled("brick", (84, 104, 160), 0.05, (3, 4, 6)), 8, 32, 1.3), 2.6, 0.2),
    "blockwork": (lambda: _laid("wall", _mottled("wall", (160, 174, 184), 0.04, (4, 4, 4)), 8, 16, 0.8), 3.6, 0.3),
    "tiles": (lambda: _laid("tiles", _mottled("tiles", (220, 220, 220), 0.04, (7, 7, 7)), 16, 16, 0.65), 4.8, 0.2),
    "plaster": (lambda: _mottled("plaster", (232, 232, 232), 0.015, (3, 3, 3)), 5, 0.15),
    "cladding": (_ribbed, 4, 0.15),
    "bark": (lambda: _mottled("bark", (62, 78, 96), 0.15, (6, 6, 6)), 3, 0),
}


def _dry() -> Floats:
    return noise("dry", 4, 70, 1.4)[..., None] * (3, 2, 7)


@cache
def texture(material: str) -> Texture:
    paint, side_m, weathering = _MATERIALS[material]
    return Texture(paint().clip(0, 255).astype(np.uint8), side_m, weathering)
