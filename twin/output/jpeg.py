"""Pictures as text, for JSON and for a page."""

import base64

import cv2
import numpy as np

from actors.arrays import Image

_LONGEST_PX, _QUALITY = 1280, 85


def to_jpeg(image: Image) -> str:
    """In base64. A large picture is shrunk."""
    if (scale := _LONGEST_PX / max(image.shape)) < 1:
        image = np.asarray(cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return base64.b64encode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()).decode()


def from_jpeg(text: str) -> Image | None:
    """`None` if it is damaged."""
    try:
        image = cv2.imdecode(np.frombuffer(base64.b64decode(text, validate=True), np.uint8), cv2.IMREAD_COLOR)
    except (ValueError, cv2.error):
        return None
    return None if image is None else np.asarray(image, np.uint8)
