"""A picture in Sixel. The library's own widget encodes on the thread that answers keys, for a fifth of a second."""

import asyncio

import PIL.Image
from rich.console import Console
from rich.control import Control
from rich.segment import ControlType, Segment
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

_UNSEEN = ((ControlType.CURSOR_FORWARD, 0),)  # marks a segment as taking up no cells


class SixelPicture(Widget):
    """Set `image`, as with the library's widgets. One that comes while another is encoded waits, or is overtaken."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._image: PIL.Image.Image | None = None
        self._encoded, self._busy = (Size(0, 0), ""), False

    @property
    def image(self) -> PIL.Image.Image | None:
        return self._image

    @image.setter
    def image(self, image: PIL.Image.Image) -> None:
        self._image = image
        self.on_resize()

    def on_resize(self) -> None:
        if not self._busy and self._image and self.size:
            self._busy = True
            self.run_worker(self._encode(self._image, self.size))

    def render_lines(self, crop: Region) -> list[Strip]:
        """It is sent with the last row, so that no blank one is written over it."""
        (size, sixels), rows = self._encoded, [Strip.blank(crop.width)] * crop.height
        if size == self.size == crop.size and self.screen.is_active:
            place = self.region
            there, back = (str(Control.move_to(x, y)) for x, y in (place.offset, (place.right, place.bottom - 1)))
            rows[-1] = Strip([*rows[-1], Segment(there + sixels + back, None, _UNSEEN)], crop.width)
        return rows

    async def _encode(self, image: PIL.Image.Image, size: Size) -> None:
        self._encoded, self._busy = (size, await asyncio.to_thread(_sixels, image, size)), False
        self.refresh(Region(0, size.height - 1, size.width, 1))
        if image is not self._image or size != self.size:
            self.on_resize()


def _sixels(image: PIL.Image.Image, size: Size) -> str:
    from textual_image.renderable.sixel import Image  # not before `ask_terminal`: importing it asks the terminal

    segments = Console(width=size.width, height=size.height).render(Image(image, *size))
    return next(segment.text for segment in segments if segment.text.startswith("\x1bP"))
