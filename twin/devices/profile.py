"""A board's profile: what each kind of work costs on it, and where each figure comes from."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from actors.errors import InputError
from actors.settings import Name, Settings
from twin.scenario.mistakes import read_toml

_FOLDER = Path(__file__).parent / "boards"
BUILT_IN_BOARDS = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))

Origin = Literal["measured", "published", "estimated"]


class Figure(Settings):
    value: float = Field(ge=0)
    origin: Origin
    source: str = ""


class Profile(Settings):
    """`work_ms` is the time for one unit of each kind of work that a job reports."""

    format: Literal[1] = 1
    name: Name
    idle_w: Figure
    busy_w: Figure
    work_ms: dict[str, Figure]

    def duration_s(self, work: Mapping[str, float]) -> float:
        try:
            return sum(self.work_ms[kind].value * amount for kind, amount in work.items()) / 1000
        except KeyError as kind:
            raise InputError(f"the profile of {self.name} has no work_ms.{kind.args[0]}: add it") from None


def load_profile(board: str) -> Profile:
    """By built-in name or by path."""
    return _built_in(board) if board in BUILT_IN_BOARDS else read_toml(Path(board), Profile)


@cache
def _built_in(board: str) -> Profile:
    return read_toml(_FOLDER / f"{board}.toml", Profile)
