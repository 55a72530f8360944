"""Incidents that the seed places and times, so that many seeds give a catch rate."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from actors.settings import Name, Place, Seconds, Settings, listed
from actors.zone import Zone
from twin.scenario.people import Anomaly
from twin.scenario.site import Hours, Site

Kind: TypeAlias = Literal[Anomaly, "zone_entry"]

MOST_INCIDENTS = 10_000
_SOME = Field(min_length=1, max_length=1000)


class Incidents(Settings):
    """`count` of them in a run, or `per_hour`. Each is one of `does`, which is all that the site allows unless set.

    With `hours`, a run of less than a day starts at a time that the seed draws from them.
    """

    does: Annotated[tuple[Kind, ...], _SOME, BeforeValidator(listed)] | None = None
    count: Annotated[int, Field(ge=0, le=MOST_INCIDENTS)] | None = None
    per_hour: Annotated[float, Field(ge=0, le=3600)] | None = None
    hours: Hours | None = None
    area: Annotated[tuple[Place, ...], Field(min_length=3, max_length=1000)] | None = None
    fence: Annotated[tuple[NonNegativeInt, ...], _SOME, BeforeValidator(listed)] | None = None
    zone: Name | None = None
    gap: Annotated[Seconds, Field(le=86400)] = 10
    overlap: bool = False

    def kinds(self, site: Site) -> tuple[Kind, ...]:
        if self.does:
            return self.does
        if self.zone or self.fence:
            return (*(("zone_entry",) if self.zone else ()), *(("fence_jump",) if self.fence else ()))
        open_ground: tuple[Kind, ...] = ("loitering", "running", "circling", "gathering", "dispersion")
        return (*open_ground, "fence_jump") if site.fences else open_ground

    def require_places_in(self, site: Site, zones: tuple[Zone, ...], key: str) -> None:
        """`key` is where this table stands in the scenario."""
        if "fence_jump" in self.kinds(site) and not site.fences:
            raise ValueError(f"{key}: there is no fence to jump: add `site.fences`")
        if self.fence and max(self.fence) >= len(site.fences):
            raise ValueError(f"{key}.fence: the site's fences count from 0 to {len(site.fences) - 1}: use one of them")
        if self.zone:
            usable = [zone.name for zone in zones if zone.units == "m" and not zone.ignore]
            if self.zone not in usable:
                cure = f"use one of {', '.join(usable[:10])}" if usable else "add one to `zones`"
                raise ValueError(f'{key}.zone: "{self.zone}" is no zone in metres that raises alerts: {cure}')

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.count is not None and self.per_hour is not None:
            raise ValueError("give either `count` or `per_hour`: remove one of the two")
        if self.does and ("zone_entry" in self.does) != bool(self.zone):
            raise ValueError('does = "zone_entry" and `zone` go together: give both, or neither')
        if self.does and self.fence and "fence_jump" not in self.does:
            raise ValueError('`fence` is for does = "fence_jump": remove it, or change `does`')
        if self.area:
            try:
                Zone(name="area", polygon=self.area)
            except ValueError:
                raise ValueError("`area` encloses nothing: list its corners in order round it") from None
        return self
