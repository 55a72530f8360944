"""One node: where it stands, what it is made of and what it runs."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from actors.settings import ExistingFile, Mount, Name, Settings, beside_site_file
from actors.tracking.mount import Landmark
from twin.devices.profile import BUILT_IN_BOARDS
from twin.scenario.devices import Camera, Head, Radio
from twin.scenario.software import Appearance, Behaviours, Detector, Patrol, Tracker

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
    preset: Literal["default", "paper"] = "default"
    camera: Camera = Camera()
    head: Head = Head()
    radio: Radio = Radio()
    patrol: Patrol = Patrol()
    detector: Detector = Detector()
    appearance: Appearance = Appearance()
    tracker: Tracker = Tracker()
    behaviours: Behaviours = Behaviours()
    landmarks: Annotated[tuple[Landmark, ...], Field(min_length=4, max_length=100)] | None = None
    usual: ExistingFile | None = None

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
        if board in BUILT_IN_BOARDS:
            return board
        if not (path := beside_site_file(Path(board), info)).is_file():
            raise ValueError(f'"{board}" is no board: use {", ".join(BUILT_IN_BOARDS)} or the path of a profile')
        return str(path)

    @model_validator(mode="after")
    def _head_can_follow_the_patrol(self) -> Self:
        patrol, head = self.patrol, self.head
        pans = (patrol.kind == "sweep" and patrol.between_deg) or (patrol.pan_deg,)
        for key, values, limit_key, limits in (
            ("between_deg" if len(pans) > 1 else "pan_deg", pans, "pan_limits_deg", head.pan_limits_deg),
            ("tilt_deg", (patrol.tilt_deg,), "tilt_limits_deg", head.tilt_limits_deg),
            ("zoom", (patrol.zoom,), "max_zoom", (1, head.max_zoom)),
            ("speed_deg_s", (patrol.speed_deg_s * (patrol.kind == "sweep"),), "speed_deg_s", (0, head.speed_deg_s)),
        ):
            if limits and not all(limits[0] <= value <= limits[1] for value in values):
                raise ValueError(
                    f"`patrol.{key}` is beyond the head: keep it from {limits[0]:g} to {limits[1]:g}, "
                    f"or change `head.{limit_key}`"
                )
        return self

    @model_validator(mode="after")
    def _fixed_view_where_needed(self) -> Self:
        if self.usual and self.behaviours.method == "paper":
            raise ValueError("the paper's method has a score of its own, and takes no `usual`: remove one of the two")
        for key in ("landmarks", "usual"):
            if getattr(self, key) and self.patrol.kind != "fixed":
                raise ValueError(f'`{key}` holds for one view only: set patrol.kind = "fixed", or remove it')
        return self
