"""A board's profile: what work costs on it, how it draws power and sheds heat, and where each figure comes from."""

import json
import os
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from actors.errors import InputError
from actors.settings import Name, Settings, keyword, quoted
from twin.scenario.mistakes import read_toml

_FOLDER = Path(__file__).parent / "boards"
BUILT_IN_BOARDS = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))

Origin = Literal["measured", "published", "estimated"]
_Amount = Annotated[float, Field(ge=0, le=1e9)]
_Positive = Annotated[float, Field(gt=0, le=1e9)]


class Figure(Settings):
    """`range` is where the true value is thought to lie."""

    value: _Amount
    origin: Origin
    range: tuple[_Amount, _Amount] | None = None
    source: str = ""

    @model_validator(mode="after")
    def _within_its_range(self) -> Self:
        if self.range and not self.range[0] <= self.value <= self.range[1]:
            raise ValueError(f"{self.value:g} is outside its `range` {list(self.range)}: correct or remove the range")
        return self

    def times(self, factor: "Figure") -> Self:
        """An estimate from this figure, with the doubts of both."""
        (low, high), (least, most) = (part.range or (part.value, part.value) for part in (self, factor))
        source = f"{factor.value:g} times another board's {self.value:g}" + f" ({self.source})" * bool(self.source)
        value, bounds = round(self.value * factor.value, 3), (round(low * least, 3), round(high * most, 3))
        return self.model_copy(update={"value": value, "range": bounds, "origin": "estimated", "source": source})


class Work(Figure):
    """Milliseconds for one unit of a kind of work. On "threads" it is the time on one, and more of them shorten it.

    `gmacs` tells which network was timed, by its billions of multiplications for one unit.
    """

    runs_on: Literal["one core", "threads", "all cores", "accelerator"] = "one core"
    memory_mb: _Amount = 0
    memory_mb_each: _Amount = 0
    gmacs: _Amount = 0


class Cooling(Settings):
    """Each watt warms the chip quickly above the board, and the board slowly above the air."""

    chip_c_per_w: _Positive
    chip_s: _Positive
    board_c_per_w: _Positive
    board_s: _Positive
    fan_w: _Amount = 0
    origin: Origin
    source: str = ""


class _Scaling(Settings):
    work_factor: Figure


class Profile(Settings):
    """A file may give `based_on`, a built-in board, and then only what differs. `work_factor` scales its times."""

    format: Literal[1] = 1
    name: Name
    cores: int = Field(ge=1, le=256)
    clock_mhz: _Positive
    slowest_mhz: _Positive
    parallel_share: Figure
    memory_mb: _Positive
    system_mb: Figure
    idle_w: Figure
    one_core_w: Figure
    busy_w: Figure
    accelerator_w: Figure = Figure(value=0, origin="estimated")
    sleep_w: Figure
    boot_s: Figure
    throttle_c: tuple[_Positive, _Positive]
    halt_c: Figure
    cooling: Annotated[dict[Name, Cooling], Field(min_length=1)]
    work_ms: dict[str, Work]

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, own: Any) -> Any:
        if not isinstance(own, dict) or "based_on" not in own:
            return own
        own = dict(own)
        if (name := own.pop("based_on")) not in BUILT_IN_BOARDS:
            raise ValueError(f'`based_on` is "{name}", which is no built-in board: use {", ".join(BUILT_IN_BOARDS)}')
        base = dict(_built_in(name))
        if "work_factor" in own:
            factor = _Scaling(work_factor=own.pop("work_factor")).work_factor
            base["work_ms"] = {kind: work.times(factor) for kind, work in base["work_ms"].items()}
        if isinstance(works := own.get("work_ms"), dict):
            for kind in (kind for kind in works if kind not in base["work_ms"]):  # a job of one's own, or a slip
                if near := get_close_matches(kind, base["work_ms"], 1, 0.8):
                    raise ValueError(f"no job does `work_ms.{kind}`: did you mean `{near[0]}`?")
            own["work_ms"] = {kind: _retimed(base["work_ms"].get(kind), work) for kind, work in works.items()}
        tables = {key: base[key] | own[key] for key in ("cooling", "work_ms") if isinstance(own.get(key), dict)}
        return base | own | tables

    @model_validator(mode="after")
    def _figures_agree(self) -> Self:
        if not self.idle_w.value <= self.one_core_w.value <= self.busy_w.value:
            raise ValueError("`idle_w`, `one_core_w` and `busy_w` must rise in that order: correct one")
        if self.slowest_mhz > self.clock_mhz:
            raise ValueError("`slowest_mhz` is above `clock_mhz`: correct one")
        if self.throttle_c[0] >= self.throttle_c[1]:
            raise ValueError("`throttle_c` is where slowing starts and where it is deepest: put the lower first")
        if self.parallel_share.value > 1:
            raise ValueError("`parallel_share` is a share: give it from 0 to 1")
        return self

    def work(self, kind: str) -> Work:
        if kind not in self.work_ms:
            raise InputError(f"the profile of {self.name} has no work_ms.{kind}: add it")
        return self.work_ms[kind]

    def cooled_by(self, cooling: str) -> Cooling:
        if cooling not in self.cooling:
            raise InputError(f'{self.name} has no `cooling` called "{cooling}": use {", ".join(self.cooling)}')
        return self.cooling[cooling]

    def duration_s(self, work: Mapping[str, float]) -> float:
        """On a cool board with nothing else to do, and networks on one thread."""
        return sum(self.work(kind).value * amount for kind, amount in work.items()) / 1000

    def speed_up(self, cores: float) -> float:
        """Of a network that has this many cores to itself, by Amdahl's law. It is also how many it keeps busy."""
        share = self.parallel_share.value
        return cores if cores <= 1 else 1 / (1 - share + share / cores)

    def working_w(self, cores: float) -> float:
        """Above idle. The first core costs most, since it raises the clock and voltage of all."""
        first_w, rest_w = self.one_core_w.value - self.idle_w.value, self.busy_w.value - self.one_core_w.value
        return first_w * cores if cores <= 1 else first_w + rest_w * min((cores - 1) / max(self.cores - 1, 1), 1)

    def as_toml(self) -> str:
        """Every figure, with nothing left to `based_on`."""
        keys: dict[str, Any] = {"format": self.format} | self.model_dump(exclude_defaults=True)
        tables = {name: keys.pop(name) for name in ("cooling", "work_ms")}
        parts = [_lines(keys), *(f"[{name}]\n{_lines(table)}" for name, table in tables.items())]
        return "\n".join(parts)


def _retimed(base: Work | None, own: Any) -> Any:
    """A new time for a known kind of work leaves where it runs, and its memory, as they were."""
    if base is None or not isinstance(own, dict):
        return own
    return base.model_dump(exclude=set(Figure.model_fields)) | own


def _lines(table: Mapping[str, Any]) -> str:
    return "".join(
        f"{key if key.isascii() and key.isidentifier() else _toml(key)} = {_toml(value)}\n"
        for key, value in table.items()
    )


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_lines(value).split("\n")[:-1]) + " }"
    return json.dumps(value, ensure_ascii=False)


def load_profile(board: str) -> Profile:
    """By built-in name or by path."""
    if (name := keyword(board, BUILT_IN_BOARDS)) in BUILT_IN_BOARDS:
        return _built_in(name)
    if not os.path.isfile(board):  # noqa: PTH113 (Path.is_file raises for a very long name)
        raise InputError(f"{quoted(board)} is no board: use {', '.join(BUILT_IN_BOARDS)} or the path of a profile")
    return read_toml(Path(board), Profile)


@cache
def _built_in(board: str) -> Profile:
    return read_toml(_FOLDER / f"{board}.toml", Profile)
