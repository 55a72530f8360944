"""The measured rates, as `training/fast` writes them."""

import hashlib
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from actors.arrays import Floats
from actors.settings import Settings
from actors.vision.model_file import BUILTIN_FOLDER
from twin.fast.curves import logistic

RATES_FILE = Path(__file__).parent / "rates.json"

SCORE_LEVELS = np.array([0.05, 0.15, 0.3, 0.45, 0.55, 0.65, 0.75, 0.83, 0.9, 1.0])
"""The detector reports nothing below the first, and never reaches the last."""
NORMAL_STEPS = np.linspace(-3.5, 3.5, 29)
SLOW_M, QUICK_M, STANDING_M_S = 2.0, 0.15, 0.03
"""An error fades as its person moves: one part over the first distance, one over the second. Standing wears it too."""

_Row: TypeAlias = tuple[float, ...]


class Curve(Settings):
    """A smooth function of the cues: one hidden layer of tanh. The last row of each matrix is its bias."""

    inner: tuple[_Row, ...]
    outer: tuple[_Row, ...]

    @cached_property
    def _layers(self) -> tuple[Floats, Floats, Floats, Floats]:
        inner, outer = np.array(self.inner), np.array(self.outer)
        return inner[:-1], inner[-1], outer[:-1], outer[-1]

    def __call__(self, cues: Floats) -> Floats:
        inner, inner_bias, outer, outer_bias = self._layers
        return np.tanh(cues @ inner + inner_bias) @ outer + outer_bias


class Strays(Settings):
    """Boxes round nobody. Each sample is a width and a height in the network's pixels, and a score."""

    per_frame: float
    samples: tuple[tuple[float, float, float], ...]


class Looks(Settings):
    """Two people's descriptors have a cosine of `alike` on average, and differ in so many `dimensions`."""

    alike: float
    dimensions: int


class Rates(Settings):
    format: Literal[1]
    networks: str
    """A digest of the two ONNX files that were measured."""
    frames: int
    most_noise: float
    score: Curve
    """The log odds of reaching each of `SCORE_LEVELS` but the last."""
    box: Curve
    """From the cues and the score: the mean error of each edge in heights, then the logarithms of their spreads."""
    tails: _Row
    """An edge's error in spreads, where a normal one would be at each of `NORMAL_STEPS`."""
    blemish: Curve
    """The log odds of the share of a descriptor that is not its person's."""
    persistence: dict[Literal["score", "box", "look"], tuple[float, float, float, float]]
    """The shares of an error's variance that stay with a person, fade slowly, fade quickly, and are new each frame."""
    change: Curve
    """From the cues and `log1p` of the pixels moved: the log odds that the change gate notices."""
    change_margin_px: float
    part_chance: float
    parts: tuple[tuple[float, float, float, float, float], ...]
    """Samples of a second box on one person: its edges' offsets in heights, and its score."""
    stray_jitter: float
    strays: dict[Literal["colour", "grey"], Strays]
    looks: dict[Literal["colour", "grey"], Looks]

    def reaching(self, cues: Floats) -> Floats:
        """For each person, the chance of each of `SCORE_LEVELS` or more."""
        chances = np.zeros((len(cues), len(SCORE_LEVELS)))
        chances[:, :-1] = np.minimum.accumulate(logistic(self.score(cues)), axis=1)
        return chances


@cache
def load_rates() -> Rates:
    return Rates.model_validate_json(RATES_FILE.read_bytes())


def networks_digest() -> str:
    """Of the networks that are shipped now."""
    files = (BUILTIN_FOLDER / name for name in ("person.onnx", "appearance.onnx"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]
