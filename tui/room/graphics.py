"""The picture in real pixels, on a terminal that speaks Sixel or Kitty's protocol."""

import logging
from collections.abc import Callable
from typing import Any

import PIL.Image
from textual.geometry import Region

from tui.room.desk import Desk
from tui.room.sixel import SixelPicture
from twin.output.video import annotate

_BYTES_A_CELL = 110  # measured in Sixel, with cells of 10 x 20 pixels


def ask_terminal() -> Callable[[], Any] | None:
    """The widget for its graphics, if it has any. It can be asked only before Textual starts to read."""
    logging.getLogger("textual_image").setLevel(logging.ERROR)
    from textual_image import renderable

    if renderable.Image not in (renderable.SixelImage, renderable.TGPImage):
        return None
    from tui.room.kitty import KittyPicture  # its imports ask for the size of a cell, which both need

    return SixelPicture if renderable.Image is renderable.SixelImage else KittyPicture


class Graphics:
    """Its `widget` lies over the camera's panel."""

    def __init__(self, widget: Any) -> None:
        self.widget, self._drawn_from = widget, object()
        widget.styles.position, widget.display = "absolute", False

    def paint(self, desk: Desk, place: Region | None) -> int:
        """Returns about how many bytes that takes."""
        now, styles = desk.overview, self.widget.styles
        self.widget.display = bool(place and now.seen and now.picture is not None and desk.picture_mode == "graphics")
        if not (self.widget.display and place and now.seen and now.picture is not None):
            return 0
        if (drawn_from := (now.node, now.seen.frame, now.windows, now.alerts, place)) == self._drawn_from:
            return 0
        self._drawn_from, styles.offset, styles.width, styles.height = drawn_from, place.offset, *place.size
        picture = annotate(now.picture, now.seen, desk.setting.plan.zones, now.alerts, now.windows)
        self.widget.image = PIL.Image.fromarray(picture[..., ::-1])
        return place.area * _BYTES_A_CELL
