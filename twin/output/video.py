"""An mp4 of what a node analysed, with its tracks, windows, zones and alerts drawn in."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from actors.actor import Message
from actors.arrays import Image
from actors.errors import InputError
from actors.messages import Alert, Tracks
from actors.objects.windows import Searched, Verdict
from actors.ports import Camera
from actors.tracking.mount import Sightlines
from actors.zone import Zone
from twin.output.overlay import window_grade, zone_pixels
from twin.wording import spoken

_ALERT_SHOWN_S = 4.0
_LONGEST_HOLD_S = 10.0  # longer than the slowest board takes over a frame
_TRACK, _ALERT, _ZONE, _IGNORED, _TEXT = (90, 220, 90), (60, 60, 255), (0, 200, 255), (170, 170, 170), (255, 255, 255)
_WINDOWS = {"green": (0, 255, 0), "yellow": (0, 255, 255), "red": (0, 0, 255)}


class Video:
    """An observer of one node. It plays in real time: a frame stays up until the next, but for long pauses."""

    def __init__(self, path: Path, node: str, camera: Camera, zones: Sequence[Zone], fps: float) -> None:
        self._path, self._node, self._camera, self._zones = path, node, camera, zones
        self._fps = round(min(max(fps, 1), 60), 2)
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)
        self._held: Image | None = None
        self._seen: Tracks | None = None
        self._first_s, self._last_s, self._written = 0.0, math.inf, 0
        self._alerts: deque[Alert] = deque(maxlen=4)

    def __call__(self, now_s: float, node: str, message: Message) -> None:
        match message if node == self._node else None:
            case Alert() as alert:
                self._alerts.append(alert)
            case Tracks() as seen:
                self._seen = seen
                self._show(seen, ())
            case Searched(frame, verdicts) if self._seen:
                self._show(replace(self._seen, frame=frame), verdicts)

    def close(self) -> None:
        if self._writer:
            self._fill(self._written + 1)
            self._writer.release()
            # OpenCV's writer says nothing when the disk is full.
            if cv2.VideoCapture(str(self._path)).get(cv2.CAP_PROP_FRAME_COUNT) < self._written:
                raise self._failure()

    def _failure(self) -> InputError:
        return InputError(f"cannot write {self._path.name}: check that the disk has room")

    def _show(self, seen: Tracks, verdicts: Sequence[Verdict]) -> None:
        taken_s = seen.frame.taken_s
        recent = [alert for alert in self._alerts if taken_s - alert.time_s < _ALERT_SHOWN_S]
        picture = annotate(self._camera.pixels(), seen, self._zones, recent, verdicts)
        if self._writer is None:
            self._open(picture, taken_s)
        self._first_s += max(taken_s - self._last_s - _LONGEST_HOLD_S, 0)
        self._last_s = taken_s
        self._fill(round((taken_s - self._first_s) * self._fps))
        self._held = np.asarray(cv2.resize(picture, self._size))

    def _open(self, picture: Image, taken_s: float) -> None:
        self._first_s, self._size = taken_s, (picture.shape[1] // 2 * 2, picture.shape[0] // 2 * 2)  # MPEG-4 needs even
        self._writer = cv2.VideoWriter(str(self._path), cv2.VideoWriter.fourcc(*"mp4v"), self._fps, self._size)
        if not self._writer.isOpened():
            raise self._failure()

    def _fill(self, count: int) -> None:
        while self._writer and self._held is not None and self._written < count:
            self._writer.write(self._held)
            self._written += 1


def annotate(
    image: Image, seen: Tracks, zones: Sequence[Zone], alerts: Sequence[Alert], verdicts: Sequence[Verdict] = ()
) -> Image:
    """A copy of the picture with everything drawn in."""
    picture, size = image.copy(), max(math.sqrt(image.shape[0] * image.shape[1] / (640 * 360)), 0.7)
    for zone in zones:
        _draw_zone(picture, zone, seen.sightlines, size)
    suspects = {identity for alert in alerts for identity in alert.identities}
    for track in seen.tracks:
        if track.box:
            x1, y1, x2, y2 = map(round, track.box)
            colour = _ALERT if track.identity in suspects else _TRACK
            cv2.rectangle(picture, (x1, y1), (x2, y2), colour, round(size))
            _label(picture, str(track.identity), (x1, y1 - 2), colour, size * 0.8)
    for verdict in verdicts:
        x1, y1, x2, y2 = map(round, verdict.window)
        colour = _WINDOWS[window_grade(verdict)]
        cv2.rectangle(picture, (x1, y1), (x2, y2), colour, round(size) * (1 + verdict.hit))
        if verdict.hit:
            text = f"{spoken(verdict.kind)} {verdict.probability:.0%}"
            _label(picture, text, (x1 + 4, y2 - round(7 * size)), colour, size * 0.8)
    pose = seen.frame.view.pose
    aim = f"pan {pose.pan_deg:.0f}  tilt {pose.tilt_deg:.0f}  zoom {pose.zoom:.1f}"
    _label(picture, f"{seen.frame.taken_s:.1f} s  {aim}", (4, picture.shape[0] - 6), _TEXT, size)
    for row, alert in enumerate(alerts, 1):
        text = spoken(alert.kind).upper() + (f"  {alert.zone}" if alert.zone else "")
        _label(picture, text, (4, round(row * 20 * size)), _ALERT, size * 1.2)
    return picture


def _draw_zone(picture: Image, zone: Zone, sightlines: Sightlines | None, size: float) -> None:
    if (points := zone_pixels(zone, sightlines)) is None:
        return
    colour, limit = _IGNORED if zone.ignore else _ZONE, np.array(picture.shape[1::-1])
    pieces = np.stack([points[:-1], points[1:]], axis=1)
    drawn = pieces[(np.abs(pieces) < 1e5).all(axis=(1, 2))].round().astype(np.int32)
    cv2.polylines(picture, list(drawn), False, colour, round(size), cv2.LINE_AA)
    if len(inside := points[((points > 0) & (points < limit)).all(axis=1)]):
        x1, y1 = inside[inside.sum(axis=1).argmin()].round().astype(int).tolist()
        _label(picture, zone.name, (x1, y1 - 3), colour, size * 0.8)


def _label(picture: Image, text: str, corner: tuple[int, int], colour: tuple[int, int, int], size: float) -> None:
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.45 * size, 1)
    x, y = corner
    picture[max(y - height - 1, 0) : max(y + below, 0), max(x - 1, 0) : max(x + width + 1, 0)] //= 3
    cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.45 * size, colour, 1, cv2.LINE_AA)
