"""What was learned about one view, and the file that holds it."""

import json
import math
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy

from actors.arrays import Floats
from actors.errors import InputError
from actors.usual.movement import Movement, Size, working_size

FORMAT = "ptz-twin usual"
VERSION = 1
GRID = (14, 20, 8)
"""Rows, columns and headings of the table of paces."""
SHORTEST_PERSON_PX = 8.0
"""Towards the horizon the fitted height would reach zero. Nobody smaller can be followed in the working picture."""
_LARGEST_FILE_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class Build:
    """The size of a person's box at each place, in the working picture."""

    height_px: tuple[float, float, float]
    """a, b and c of a + b x + c y, where x, y is the box's centre: the perspective of a flat ground."""
    width_heights: float
    spread: tuple[float, float]
    """The robust standard deviations of log width and log height about that."""

    def height_at(self, centre_px: Floats) -> Floats:
        a, b, c = self.height_px
        return np.maximum(a + b * centre_px[:, 0] + c * centre_px[:, 1], SHORTEST_PERSON_PX)


@dataclass(frozen=True, slots=True, eq=False)
class Usual:
    """How fast things go at each place and heading of a fixed view, and how large people are there."""

    aspect: float
    """The pictures' width over their height."""
    footage_s: float
    log_pace: Floats
    """For each cell of `GRID`: the log of a brisk but ordinary speed, in working pixels a second."""
    build: Build

    @property
    def size(self) -> Size:
        return working_size(self.aspect)

    def pace_px_s(self, movement: Movement) -> Floats:
        """The ordinary speed at each point's place and heading."""
        rows, columns, headings = GRID
        x, y = (movement.midway_px / self.size).T
        cell = (
            (y * rows - 0.5).clip(0, rows - 1),
            (x * columns - 0.5).clip(0, columns - 1),
            movement.heading_rad * (headings / math.tau),
        )
        return np.exp(scipy.ndimage.map_coordinates(self.log_pace, cell, order=1, mode="grid-wrap"), dtype=float)

    def to_bytes(self) -> bytes:
        model = {
            "aspect": self.aspect,
            "footage_s": self.footage_s,
            "height_px": self.build.height_px,
            "width_heights": self.build.width_heights,
            "spread": self.build.spread,
            "log_pace": self.log_pace.tolist(),
        }
        return _encode({"format": FORMAT, "version": VERSION, "crc32": zlib.crc32(_encode(model)), "model": model})

    @classmethod
    def load(cls, path: Path | str) -> "Usual":
        cure = "make one with `ptz-twin learn VIDEO --out FILE`"
        try:
            with Path(path).open("rb") as file:
                content = file.read(_LARGEST_FILE_BYTES)
        except OSError as error:
            raise InputError(f"cannot read the learned view {path} ({error.strerror}): {cure}") from None
        if FORMAT.encode() not in content[:64]:
            raise InputError(f"{path} is not a learned view: {cure}")
        try:
            stored = json.loads(content)
            version = stored["version"]
            usual = cls._decode(stored["model"], stored["crc32"]) if version <= VERSION else None
        except (ValueError, TypeError, KeyError, RecursionError):
            raise InputError(f"the learned view {path} is damaged: copy it again, or {cure}") from None
        if usual is None:
            raise InputError(
                f"the learned view {path} has format {version}, newer than this ptz-twin's {VERSION}: "
                f"upgrade ptz-twin, or {cure}"
            )
        return usual

    @classmethod
    def _decode(cls, model: dict[str, object], crc32: int) -> "Usual":
        def numbers(key: str, *shape: int, least: float = -1e4, most: float = 1e4) -> Floats:
            values = np.array(model[key], float)
            if values.shape != shape or not ((least <= values) & (values <= most)).all():
                raise ValueError(key)
            return values

        if zlib.crc32(_encode(model)) != crc32:
            raise ValueError("crc32")
        build = Build(
            tuple(numbers("height_px", 3).tolist()),
            float(numbers("width_heights", least=1e-4)),
            tuple(numbers("spread", 2, least=1e-4).tolist()),
        )
        aspect, footage_s = numbers("aspect", least=1e-4), numbers("footage_s", least=0, most=math.inf)
        return cls(float(aspect), float(footage_s), numbers("log_pace", *GRID, least=-20, most=20), build)


def _encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
