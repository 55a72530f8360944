"""Which of a report's figures rest on estimates."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from twin.devices.profile import Figure, Profile
from twin.scoring.result import NodeResult

_SPEED, _ENERGY, _HEAT = "Frame rates and delays", "Energy and battery life", "Temperature"
_SIGHT, _RANGE = "What the camera sees", "Radio range"
# Any other key is the time of a kind of work.
_KEYS = {
    "system_mb": (_SPEED, "Memory taken by the system", "MB"),
    "parallel_share": (_SPEED, "Gain from more threads", ""),
    "boot_s": (_SPEED, "Time to start up", "s"),
    "idle_w": (_ENERGY, "The board's power when idle", "W"),
    "one_core_w": (_ENERGY, "The board's power with one core busy", "W"),
    "busy_w": (_ENERGY, "The board's power with all cores busy", "W"),
    "accelerator_w": (_ENERGY, "The accelerator's power", "W"),
    "sleep_w": (_ENERGY, "The board's power when asleep", "W"),
    "converter": (_ENERGY, "Losses in the power converter", ""),
    "battery": (_ENERGY, "The battery's capacity and losses", ""),
    "solar": (_ENERGY, "Sunshine and the panel's yield", ""),
    "cooling": (_HEAT, "How the board sheds heat", ""),
    "halt_c": (_HEAT, "Where the board shuts down", "°C"),
    "camera": (_SIGHT, "The camera's noise, delay and power", ""),
    "head": (_SIGHT, "The head's speed, delay and power", ""),
    "night": (_SIGHT, "Lamps, infrared and exposure at night", ""),
    "motion_sensors": (_SIGHT, "The motion sensors' reach", ""),
    "path_loss": (_RANGE, "Signal lost on the way to the gateway", ""),
}
_WORKS = {
    "capture": "take a frame",
    "change": "check a frame for change",
    "classify": "classify a window",
    "classify_window": "cut out a window",
    "decode": "decode the video",
    "describe": "tell people apart",
    "frame": "track people and apply the rules",
    "panorama": "choose the windows",
    "picture_check": "check for a blind camera",
    "picture_motion": "follow the picture's motion",
    "score": "score a frame",
    "search_frame": "keep up the search",
    "usual": "compare a frame with the usual",
}
_CURES = {
    _SPEED: "`ptz-twin calibrate` measures the times on your own board.",
    _ENERGY: "A power meter on the built node settles these.",
    _HEAT: "`ptz-twin doctor` reads the temperature of the built node.",
    _SIGHT: "Rendered people are easier to see than real ones: try `ptz-twin watch` on footage from the site.",
    _RANGE: "`ptz-twin fit` takes signal strengths measured at the site.",
}


class Basis(NamedTuple):
    what: str
    origin: str
    bounds: str
    source: str


class Topic(NamedTuple):
    name: str
    cure: str
    bases: list[Basis]

    @property
    def estimated(self) -> int:
        return sum(basis.origin == "estimated" for basis in self.bases)


def topics_of(nodes: Iterable[NodeResult], profiles: Mapping[str, Profile]) -> list[Topic]:
    """A figure that differs between boards is given for each."""
    nodes, topics = list(nodes), {name: dict[Basis, None]() for name in _CURES}
    several = len({node.board for node in nodes}) > 1
    for node in nodes:
        for key, origin in node.origins.items():
            topic, what, unit = _KEYS.get(key) or _work(key)
            bounds = f"{ends[0]:g} to {ends[1]:g} {unit}".strip() if (ends := node.ranges.get(key)) else ""
            what += f", {node.board}" * (several and bool(unit or key == "cooling"))
            topics[topic][Basis(what, origin, bounds, _source(profiles.get(node.name), key))] = None
    return [Topic(name, _CURES[name], sorted(bases)) for name, bases in topics.items() if bases]


def _work(key: str) -> tuple[str, str, str]:
    name, _, per = key.rpartition("_")
    units = {"mpx": "ms a megapixel", "kpx": "ms a thousand pixels", "gmac": "ms a billion multiplications"}
    name = name if per in units else key
    task = _WORKS.get(name, "detect people" if name.startswith("detect_") else f"run `{name}`")
    return _SPEED, f"Time to {task}", units.get(per, "ms")


def _source(profile: Profile | None, key: str) -> str:
    figure = profile and (profile.work_ms.get(key) or getattr(profile, key, None))
    return figure.source if isinstance(figure, Figure) else ""
