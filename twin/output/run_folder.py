"""The files that `run` saves, whether its devices were simulated or real."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from twin.output.exhibits import Exhibits
from twin.output.folder import to_json
from twin.output.leftovers import digests
from twin.output.names import ALERTS, EXHIBITS, SERIES, SUMMARY
from twin.recording.header import header_of
from twin.scoring.result import Result

if TYPE_CHECKING:
    from twin.live.result import LiveResult
    from twin.scoring.album import Album

RUN_FILES = SUMMARY, ALERTS, SERIES, EXHIBITS


def save_run(folder: Path, result: "Result | LiveResult", album: "Album | None") -> None:
    """`folder` holds only this run's files. A real camera has no `album`, so none of its pictures is kept here."""
    (folder / SUMMARY).write_text(to_json(result.summary(), indent=2) + "\n")
    (folder / ALERTS).write_text("".join(to_json(asdict(alert)) + "\n" for alert in result.alerts))
    if isinstance(result, Result):
        (folder / SERIES).write_text(to_json(result.series()) + "\n")
        header = header_of(result.scenario, "simulation", result.digest, None, b"", folder)
    else:
        header = header_of(result.scenario, "live", "", result.node, b"", folder)
    videos = digests(folder.glob("*.mp4"))
    exhibits = Exhibits(header, album.looks() if album else {}, album.stills() if album else [], videos)
    (folder / EXHIBITS).write_bytes(TypeAdapter(Exhibits).dump_json(exhibits))
