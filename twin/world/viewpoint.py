"""What a camera on one mount sees, and the truth about it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats, Image
from actors.geometry import Box, Point3, View
from twin.scenario.site import Tree
from twin.world.figures import Figure, draw_figure, draw_shadow, may_show, posed, visible, window_on
from twin.world.light.backdrop import Backdrop
from twin.world.light.beams import add_glare, sources
from twin.world.light.hour import Light, Lighting
from twin.world.light.shine import lit_at, shine_on
from twin.world.nuisances.car import Car, headlights
from twin.world.nuisances.programme import Moment, Programme
from twin.world.nuisances.rain import add_rain
from twin.world.nuisances.wind import Crowns
from twin.world.panorama import Panorama
from twin.world.people.cast import Cast
from twin.world.people.drawing import GROUND_SLACK
from twin.world.things.drawing import Card, draw_card, draw_card_shadow, placed, visible_share
from twin.world.things.props import Props

_MIDDLE = np.array([0, 0, 0.9])  # From the feet to where the light on a figure is taken.


@dataclass(frozen=True, slots=True)
class TrueBox:
    """`box` holds the whole body, even past the picture's edge.

    `visible` is the share of the body that is in the picture and behind nothing solid. A see-through fence and
    other people take nothing from it. `lit` is how bright the body is, from 0 (black) to 1 (as by day).
    """

    figure: int
    box: Box
    visible: float
    lit: float = 1.0


@dataclass(frozen=True, slots=True)
class ThingBox:
    """The same for an object. `thing` is its index in the scenario's `objects`."""

    thing: int
    kind: str
    box: Box
    visible: float
    lit: float = 1.0


class Viewpoint:
    """Every answer depends on its arguments alone. `scenery` gives the panorama at a time."""

    def __init__(
        self,
        mount: Point3,
        scenery: Callable[[float], Panorama],
        cast: Cast,
        lighting: Lighting,
        nuisances: Programme,
        trees: Sequence[Tree],
        props: Props,
    ) -> None:
        self._props = props
        self._mount, self._scenery, self._cast, self._nuisances = np.array(mount, float), scenery, cast, nuisances
        self._backdrop = Backdrop(scenery(0.0), self._mount)
        self._crowns = lru_cache(maxsize=1)(lambda view: Crowns(trees, self._mount, view, self._backdrop.places(view)))
        self._posed = lru_cache(maxsize=1)(self._pose)
        self.lighting = lighting

    def background(self, view: View, time_s: float = 0.0) -> Image:
        """The view in the light of its time, with nobody in it and no nuisance."""
        light = self.lighting.at(time_s)
        return self._scenery(time_s).view(view) if light.is_day else self._backdrop.view(view, light)

    def render(self, view: View, time_s: float, exposure_s: float = 0.0) -> Image:
        """Whoever moves is blurred over `exposure_s`."""
        image, light, moment = self.background(view, time_s), self.lighting.at(time_s), self._nuisances.at(time_s)
        beams = self._headlights(light, moment)
        if len(beams):
            self._backdrop.add_beams(image, view, light, beams)
        if moment.wind:
            self._crowns(view).sway(image, moment.wind, time_s)
        people, cards = self._people(view, time_s).values(), self._cards(view, time_s).values()
        figures: list[Figure | Card] = [*people, *self._visitors(view, moment), *cards]
        if figures:
            self._draw(image, view, figures, beams, time_s, exposure_s)
        if len(beams):
            add_glare(image, view, self._scenery(0.0), beams)
        if moment.rain:
            add_rain(image, moment.rain, light, self._nuisances.drops(time_s))
        return image

    def truth(self, view: View, time_s: float) -> list[TrueBox]:
        """Everyone whose box touches the picture, hidden or not, by figure id."""
        people = {number: each for number, each in self._people(view, time_s).items() if window_on(view, each.box)}
        if not people:
            return []
        figures = list(people.values())
        shares = visible(view, self._scenery(0.0), figures)  # Depth never changes, so no video need be decoded.
        lit = lit_at(np.array([figure.feet for figure in figures]) + _MIDDLE, *self._lights(time_s)).tolist()
        return list(map(TrueBox, people, (figure.box for figure in figures), shares, lit))

    def things(self, view: View, time_s: float) -> list[ThingBox]:
        """Every object whose box touches the picture, hidden or not."""
        panorama, (light, rows) = self._scenery(0.0), self._lights(time_s)
        return [
            ThingBox(
                number,
                card.prop.thing.kind,
                card.box,
                visible_share(view, panorama, card),
                shine_on(card.middle, light, rows).lit,
            )
            for number, card in self._cards(view, time_s).items()
            if window_on(view, card.box)
        ]

    def visitors(self, view: View, time_s: float) -> list[tuple[Literal["dog", "car"], Box]]:
        """The dogs and cars whose boxes touch the picture, hidden or not."""
        return [
            ("car" if isinstance(figure.shape, Car) else "dog", figure.box)
            for figure in self._visitors(view, self._nuisances.at(time_s))
            if window_on(view, figure.box)
        ]

    def shows(self, places: Floats) -> NDArray[np.bool_]:
        """Whether nothing solid stands between the lens and each place on the site."""
        return self._scenery(0.0).shows(places - self._mount)

    def lit(self, feet: Floats, time_s: float) -> Floats:
        """`TrueBox.lit` of someone at each of many places."""
        return lit_at(feet + _MIDDLE - self._mount, *self._lights(time_s))

    def _visitors(self, view: View, moment: Moment) -> list[Figure]:
        near = (each for each in moment.visitors if may_show(each[1], self._mount, view))
        return [figure for each in near if (figure := posed(*each, self._mount, view))]

    def _lights(self, time_s: float) -> tuple[Light, Floats]:
        light = self.lighting.at(time_s)
        return light, np.concatenate([self._backdrop.lamps(light), self._headlights(light, self._nuisances.at(time_s))])

    def _cards(self, view: View, time_s: float) -> dict[int, Card]:
        props = self._props.at(time_s).items()
        return {number: card for number, prop in props if (card := placed(prop, time_s, self._mount, view))}

    def _people(self, view: View, time_s: float) -> dict[int, Figure]:
        """Those who may show in this view, or whose shadow may. A frame's truth is asked for after its picture."""
        return self._posed(view, time_s, len(self._cast.scripted))

    def _pose(self, view: View, time_s: float, cast_size: int) -> dict[int, Figure]:
        return {
            number: figure
            for number, stance in self._cast.stances(time_s).items()
            if may_show(stance, self._mount, view)
            and (figure := posed(self._cast.body(number), stance, self._mount, view))
        }

    def _headlights(self, light: Light, moment: Moment) -> Floats:
        cars = [stance for shape, stance in moment.visitors if isinstance(shape, Car) and light.darkness]
        return sources([beam for stance in cars for beam in headlights(stance)], self._mount, light)

    def _draw(
        self, image: Image, view: View, figures: list[Figure | Card], beams: Floats, time_s: float, exposure_s: float
    ) -> None:
        panorama, light = self._scenery(0.0), self.lighting.at(time_s)
        rows = np.concatenate([self._backdrop.lamps(light), beams])
        figures.sort(key=lambda figure: -math.hypot(*figure.feet[:2]))
        grounds = np.array([(*figure.feet[:2], -self._mount[2]) for figure in figures])
        suns = np.where(panorama.shows(GROUND_SLACK * grounds), panorama.sunlit(grounds), 1.0).tolist()
        middles = [figure.middle if isinstance(figure, Card) else figure.feet + _MIDDLE for figure in figures]
        shines = [shine_on(middle, light, rows, sun) for middle, sun in zip(middles, suns, strict=True)]
        for figure, ground, shine in zip(figures, grounds, shines, strict=True):
            if isinstance(figure, Figure):
                draw_shadow(image, view, panorama, figure, ground, shine)
            elif figure.prop.stands:
                draw_card_shadow(image, view, panorama, figure, shine)
        for figure, shine in zip(figures, shines, strict=True):
            if isinstance(figure, Figure):
                draw_figure(image, view, panorama, figure, shine, exposure_s)
            else:
                moved = figure.prop.place(time_s) - figure.prop.place(time_s - exposure_s)
                draw_card(image, view, panorama, figure, shine, moved)
