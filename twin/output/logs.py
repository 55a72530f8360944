"""The four files of `watch`, written frame by frame."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from actors.actor import Message
from actors.geometry import Box
from actors.messages import Alert, Detections, Scored, Tracks
from twin.output.folder import to_json


class Logs:
    """An observer. Boxes are MOTChallenge rows, and a track's last three columns are its place in metres."""

    NAMES = ("detections.txt", "tracks.txt", "scores.csv", "alerts.jsonl")

    def __init__(self, folder: Path, files: ExitStack, *, live: bool) -> None:
        self._detections, self._tracks, self._scores, self._alerts = (
            files.enter_context((folder / name).open("w", buffering=1 if live else -1, encoding="utf-8", newline="\n"))
            for name in self.NAMES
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
    place = f"{box[0]:.2f},{box[1]:.2f},{box[2] - box[0]:.2f},{box[3] - box[1]:.2f}" if box else "-1,-1,-1,-1"
    return f"{frame_number},{identity},{place},{score:.4f}"
