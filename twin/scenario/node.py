"""One node: where it stands, what it is made of and what it runs."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from actors.settings import ExistingFile, Mount, Name, Settings, beside_site_file, file_stamp, keyword, quoted
from actors.tracking.mount import Landmark
from twin.devices.profile import BUILT_IN_BOARDS, load_profile
from twin.scenario.calibration import with_calibration
from twin.scenario.camera import Camera
from twin.scenario.devices import NodeDevices
from twin.scenario.head import Head
from twin.scenario.patrol import Patrol
from twin.scenario.power import Power
from twin.scenario.radio import Radio
from twin.scenario.search import Search
from twin.scenario.software import Appearance, Behaviours, Detector, Tracker

# The pipeline of Parate et al. as published. It gives way to any key that the user sets.
_PAPER_PRESET: dict[str, dict[str, Any]] = {
    "detector": {"skip_still": False, "look_closer": False, "nms_overlap": 0.3},
    "tracker": {"kind": "paper"},
    "behaviours": {"method": "paper"},
}


class Node(Settings):
    name: Name = "node"
    at: Mount = (0, 0, 5)
    board: str = "pi4"
    devices: NodeDevices = NodeDevices()
    cooling: Name = "none"
    power: Power = Power()
    preset: Literal["default", "paper"] = "default"
    camera: Camera = Camera()
    head: Head = Head()
    radio: Radio = Radio()
    detector: Detector = Detector()
    appearance: Appearance = Appearance()
    tracker: Tracker = Tracker()
    behaviours: Behaviours = Behaviours()
    search: Search = Search()
    landmarks: Annotated[tuple[Landmark, ...], Field(min_length=4, max_length=100)] | None = None
    usual: ExistingFile | None = None
    patrol: Patrol = Patrol()  # last, since its default kind turns on the keys above

    def or_fixed(self) -> Self:
        """For a use that needs one view. A patrol that the user has chosen is kept."""
        return self.model_copy(update={"patrol": self.patrol.or_fixed()})

    @field_validator("patrol")
    @classmethod
    def _fixed_where_it_must_be(cls, patrol: Patrol, info: ValidationInfo) -> Patrol:
        keys, devices = info.data, info.data.get("devices")
        one_view = keys.get("landmarks") or keys.get("usual") or keys.get("preset") == "paper"
        return patrol.or_fixed() if one_view or (devices and devices.fixed) else patrol

    _take_calibration = model_validator(mode="before")(with_calibration)

    @field_validator(*_PAPER_PRESET)
    @classmethod
    def _apply_preset(cls, part: Settings, info: ValidationInfo) -> Settings:
        """The preset's values do not count as set by the user, so that a later change of preset undoes them."""
        if info.data.get("preset") != "paper":
            return part
        own = {key: getattr(part, key) for key in part.model_fields_set}
        return type(part).model_construct(set(own), **_PAPER_PRESET[info.field_name or ""] | own)

    @field_validator("board")
    @classmethod
    def _known_board(cls, board: str, info: ValidationInfo) -> str:
        if (board := keyword(board, BUILT_IN_BOARDS)) in BUILT_IN_BOARDS:
            return board
        if not (path := beside_site_file(Path(board), info)).is_file():
            raise ValueError(f"{quoted(board)} is no board: use {', '.join(BUILT_IN_BOARDS)} or the path of a profile")
        return str(path)

    @model_validator(mode="after")
    def _known_cooling(self) -> Self:
        _require_cooling(self.board, self.cooling, file_stamp(self.board))
        return self

    @model_validator(mode="after")
    def _head_can_follow_the_patrol(self) -> Self:
        self.patrol.require_within(self.head)
        return self

    @model_validator(mode="after")
    def _fixed_view_where_needed(self) -> Self:
        if self.usual and self.behaviours.method == "paper":
            raise ValueError("the paper's method has a score of its own, and takes no `usual`: remove one of the two")
        for key in ("landmarks", "usual"):
            if getattr(self, key) and self.patrol.kind != "fixed":
                raise ValueError(f'`{key}` holds for one view only: set patrol.kind = "fixed", or remove it')
        return self


@lru_cache(16)
def _require_cooling(board: str, cooling: str, stamp: object) -> None:
    """A thousand nodes may share one profile."""
    load_profile(board).cooled_by(cooling)
