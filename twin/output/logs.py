"""The files of `watch`, written frame by frame."""

import csv
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TextIO

from actors.actor import Message
from actors.geometry import Box
from actors.messages import Alert, Detections, Scored, Tracks
from actors.objects.windows import Searched
from twin.output.cells import as_cell
from twin.output.folder import to_json
from twin.output.names import ALERTS, SCORES


class Logs:
    """An observer. Boxes are MOTChallenge rows, and a track's last three columns are its place in metres."""

    NAMES = ("detections.txt", "tracks.txt", SCORES, ALERTS)

    def __init__(self, folder: Path, files: ExitStack, *, live: bool) -> None:
        self._detections, self._tracks, self._scores, self._alerts = (
            files.enter_context(_open(folder / name, live)) for name in self.NAMES
        )
        self._scores.write("frame,score\n")
        self._frame_number = 0
        self.frames = self.still_frames = 0
        self.first_s = self.last_s = 0.0
        self.alerts: Counter[str] = Counter()

    def __call__(self, now_s: float, node: str, message: Message) -> None:
        match message:
            case Detections(frame, boxes, still):
                self.still_frames += still
                rows = (_row(frame.number, -1, (x1, y1, x2, y2), score) for x1, y1, x2, y2, score in boxes.tolist())
                self._detections.writelines(f"{row},-1,-1,-1\n" for row in rows)
            case Tracks(frame, tracks):
                self.first_s, self.last_s = self.first_s if self.frames else frame.taken_s, frame.taken_s
                self.frames, self._frame_number = self.frames + 1, frame.number
                for track in tracks:
                    row = _row(frame.number, track.identity, track.box, track.score)
                    self._tracks.write(f"{row},{track.at[0]:.2f},{track.at[1]:.2f},0\n")
            case Scored(frame, score):
                self._scores.write(f"{frame.number},{score:.5g}\n")
            case Alert():
                self.alerts[message.kind] += 1
                print(to_json(asdict(message) | {"frame": self._frame_number}), file=self._alerts)


def _row(frame_number: int, identity: int, box: Box | None, score: float) -> str:
    place = ",".join(_place(box)) if box else "-1,-1,-1,-1"
    return f"{frame_number},{identity},{place},{score:.4f}"


class WindowLog:
    """An observer that writes a row for each window of the search for objects."""

    NAME = "windows.csv"
    _HEADINGS = "frame,left,top,width,height,kind,probability,peak,pan_deg,tilt_deg,zoom"

    def __init__(self, folder: Path, files: ExitStack, *, live: bool) -> None:
        self._rows = csv.writer(files.enter_context(_open(folder / self.NAME, live)), lineterminator="\n")
        self._rows.writerow(self._HEADINGS.split(","))

    def __call__(self, now_s: float, node: str, message: Message) -> None:
        if isinstance(message, Searched):
            pose = [f"{value:.2f}" for value in astuple(message.frame.view.pose)]
            for each in message.verdicts:
                verdict = as_cell(each.kind), f"{each.probability:.4f}", f"{each.peak:.4f}"
                self._rows.writerow([message.frame.number, *_place(each.window), *verdict, *pose])


def _open(path: Path, live: bool) -> TextIO:
    return path.open("w", buffering=1 if live else -1, encoding="utf-8", newline="\n")


def _place(box: Box) -> list[str]:
    return [f"{value:.2f}" for value in (box[0], box[1], box[2] - box[0], box[3] - box[1])]
