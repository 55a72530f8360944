"""The settings of what goes wrong, and when."""

from collections.abc import Collection
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from actors.errors import InputError
from actors.settings import Name, Seconds, Settings

FaultKind: TypeAlias = Literal[
    "frozen_camera", "covered_camera", "stuck_head", "power_cut", "jammed_channel", "gateway_outage", "heat_wave"
]
OF_THE_SITE = ("jammed_channel", "gateway_outage", "heat_wave")


class Fault(Settings):
    """With no `duration` it lasts to the end. A fault of a node strikes every node, unless `node` names one."""

    kind: FaultKind
    start: Seconds = 0
    duration: Annotated[Seconds, Field(gt=0)] | None = None
    node: Name | None = None
    rise_c: float = Field(15, gt=0, le=80)

    @model_validator(mode="after")
    def _has_the_keys_of_its_kind(self) -> Self:
        if self.node and self.kind in OF_THE_SITE:
            raise ValueError(f'"{self.kind}" strikes the whole site: remove `node`')
        if self.rise_c != Fault.model_fields["rise_c"].default and self.kind != "heat_wave":
            raise ValueError(f'"{self.kind}" does not use `rise_c`: remove it')
        return self

    def require_node_among(self, names: Collection[str]) -> None:
        if self.node and self.node not in names:
            raise InputError(f'a fault strikes node "{self.node}", and there is none: use {", ".join([*names][:8])}')
