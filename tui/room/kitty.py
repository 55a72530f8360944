"""A picture in Kitty's protocol. Import it only through `ask_terminal`."""

from textual_image.renderable import TGPImage as Renderable
from textual_image.widget import TGPImage

_WIDEST_PX = 560  # it is packed on the thread that answers keys, in some 40 ms


class _Small(Renderable):
    """The terminal stretches it over its cells."""

    def _send_image_to_terminal(self, width: int, height: int) -> None:
        scale = min(_WIDEST_PX / width, 1)
        super()._send_image_to_terminal(round(width * scale), max(round(height * scale), 1))


class KittyPicture(TGPImage, Renderable=_Small):
    pass
