"""What each file of a recording says of itself, at its start and at its end."""

from datetime import datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from twin.devices.profile import BUILT_IN_BOARDS
from twin.field.fitting import simulated
from twin.output.folder import destination
from twin.output.paths import named_from, with_paths
from twin.scenario.scenario import Scenario
from twin.secrecy import HIDDEN, without_secrets
from twin.text_file import read_text

FORMAT = 1
FILE, FOLDER = "recording.mcap", "recording"
HEADER, ENDING = "ptz-twin", "ptz-twin.ending"
TURNS, PICTURES = "turns", "pictures"

Source: TypeAlias = Literal["simulation", "live", "node", "gateway"]


class Header(BaseModel):
    """`run` is the same in all the files of one run, and `part` counts them from 0.

    `devices` are the real ones, by names that are fit to show, and `boards` the text of each profile that is a file.
    `entropy` seeded a link with a real key. It makes only what is sent in the clear, and the pauses between tries.
    """

    source: Source
    run: str
    part: int = 0
    began: datetime = Field(default_factory=lambda: datetime.now().astimezone())
    version: str = Field(default_factory=lambda: version("ptz-twin"))
    node: str | None = None
    devices: dict[str, str] = {}
    entropy: str = ""
    scenario: dict[str, Any]
    boards: dict[str, str] = {}


class Ending(BaseModel):
    """`lost` counts the entries that were left out so far, since the disk was full or slow."""

    why: Literal["finished", "continued", "limit", "disk_full"]
    time_s: float
    lost: int = 0


def header_of(scenario: Scenario, source: Source, run: str, node: str | None, entropy: bytes, place: Path) -> Header:
    """`place` is the folder that it is written in, from which it names the scenario's files."""
    named = partial(named_from, destination(place))
    own = next((each.devices.real for each in scenario.nodes if each.name == node), {})
    boards = {each.board for each in scenario.nodes} - set(BUILT_IN_BOARDS)
    tree = to_jsonable_python(simulated(scenario).model_dump(exclude_unset=True), fallback=lambda _: HIDDEN)
    return Header(
        source=source,
        run=run,
        node=node,
        devices=own,
        entropy=entropy.hex(),
        scenario=with_paths(without_secrets(tree), named),
        boards={named(path): read_text(Path(path)) for path in boards},
    )
