"""What one figure looks like, and their manner. Every range here is an assumption about adults."""

from dataclasses import dataclass

import numpy as np

from actors.arrays import Floats

# Blue, green, red.
_SKINS = ((160, 186, 232), (138, 168, 218), (108, 142, 194), (78, 108, 156), (58, 78, 114))
_HAIRS = ((24, 24, 28), (28, 32, 42), (34, 48, 70), (44, 70, 106), (88, 140, 176), (150, 150, 154))
_TOPS = (
    *((36, 34, 34), (78, 48, 32), (92, 90, 88), (226, 226, 228), (44, 42, 172), (168, 100, 48), (48, 40, 100)),
    *((150, 178, 198), (40, 110, 222), (208, 176, 142), (54, 186, 218), (108, 56, 96), (48, 62, 52), (164, 160, 158)),
)
_TROUSERS = ((34, 32, 32), (70, 46, 32), (112, 76, 50), (134, 102, 76), (66, 64, 64), (112, 142, 164), (44, 56, 74))
_SHOES = ((26, 26, 28), (32, 44, 66), (56, 54, 54), (214, 214, 216))


@dataclass(frozen=True, slots=True)
class Looks:
    """`build` scales girth, `swing` scales the arms' swing, and `colours` is by the body's names for its parts."""

    height_m: float
    build: float
    long_hair: bool
    swing: float
    stoop_rad: float
    colours: dict[str, Floats]


def choose_looks(rng: np.random.Generator, height_m: float | None = None) -> Looks:
    skin, hair, top, shirt, trousers, shoes = (
        rng.choice(palette) * rng.uniform(0.9, 1.08) for palette in (_SKINS, _HAIRS, _TOPS, _TOPS, _TROUSERS, _SHOES)
    )
    usual_height_m = float(np.clip(rng.normal(1.73, 0.08), 1.55, 1.95))
    return Looks(
        height_m=height_m or usual_height_m,
        build=rng.uniform(0.92, 1.16),
        long_hair=rng.random() < 0.3,
        swing=rng.uniform(0.6, 1.25),
        stoop_rad=rng.uniform(0, 0.08),
        colours={
            "skin": skin,
            "eyes": skin * 0.45,
            "hair": hair,
            "top": top,
            "shirt": shirt if rng.random() < 0.4 else top,
            "sleeve": top * 0.9,
            "forearm": skin if rng.random() < 0.35 else top * 0.9,
            "trousers": trousers,
            "shoes": shoes,
        },
    )
