"""What a video and a folder of images share: frames that cost little until their pixels are asked for."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

from actors.arrays import Image
from twin.watching.sources import Picture


class Shot(NamedTuple):
    """`pixels` gives `None` for a frame that cannot be read."""

    number: int
    time_s: float
    pixels: Callable[[], Image | None]


class Recorded(ABC):
    """A `Footage`."""

    fps: float
    length: int | None
    notes: list[str]
    stretch = (1.0, 1.0)

    @abstractmethod
    def shots(self) -> Iterator[Shot]: ...

    def pictures(self, step: int, first: int = 1) -> Iterator[Picture]:
        for number, time_s, pixels in self.shots():
            if number >= first and (number - first) % step == 0 and (image := pixels()) is not None:
                yield Picture(number, time_s, image)

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def _rate_note(self, what: str) -> None:
        self._note(f"{what} taken as {self.fps:g} a second; --set camera.fps=N changes that.")
