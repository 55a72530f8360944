"""A real camera's pictures of its alerts. There are any only if the user had them recorded."""

import base64
from collections.abc import Sequence

from actors.messages import Detections, Tracks
from twin.output.exhibits import Still, Tracked
from twin.recording.header import FILE
from twin.recording.reader import Recording, open_recording
from twin.report.items import Item
from twin.report.run import SavedRun

_NEAR_S, _SLOWEST_S = 1.5, 10.0  # from an alert to a picture of it, and from a frame to its detections


def recorded(run: SavedRun, items: Sequence[Item]) -> tuple[list[tuple[Item, Still]], list[str]]:
    if not (run.folder / FILE).exists() or not (recording := open_recording(run.folder / FILE)).has_pictures:
        return [], ["No picture of the real camera was kept. `ptz-twin run --pictures` keeps them."]
    found = [(item, still) for item in items if (still := _nearest(recording, item))]
    warning = "These are pictures from a real camera, and may show real people. `--no-pictures` leaves them out."
    return found, [warning] * bool(found)


def _nearest(recording: Recording, item: Item) -> Still | None:
    """A picture is of the frame whose detections were published with it."""
    near = []
    for picture in recording.pictures(item.time_s - _NEAR_S, item.time_s + _SLOWEST_S, item.node):
        heard = recording.latest(Detections, picture.time_s, item.node)
        if heard and (off_s := heard.message.frame.taken_s - item.time_s) > _NEAR_S:
            break
        if heard and off_s >= -_NEAR_S:
            near.append((abs(off_s), picture, heard.message.frame))
    if not near:
        return None
    _, picture, frame = min(near, key=lambda each: each[0])
    later = recording.messages(picture.time_s, picture.time_s + _SLOWEST_S, [Tracks], item.node)
    tracks = next((each.message.tracks for each in later if each.message.frame.number == frame.number), ())
    marks = [Tracked(track.identity, track.box, False) for track in tracks if track.box]
    return Still(item.node, frame.taken_s, frame.view, False, marks, jpeg=base64.b64encode(picture.jpeg).decode())
