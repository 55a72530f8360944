"""What a run with real devices reports, and the observer that gathers it."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from actors.actor import Message, Transmit
from actors.link.news import Withdrawn
from actors.messages import Alert, Delivered, DeviceState, Queued, Tracks, Vitals
from actors.ports import Radio, Reply
from twin.scenario.scenario import Scenario
from twin.scoring.events import Event, ReceivedAlert
from twin.scoring.result import ReceivedTrouble, UserCommand

FORMAT = 1


@dataclass(frozen=True, slots=True)
class DeviceNews:
    time_s: float
    device: str
    working: bool
    detail: str


@dataclass(frozen=True, slots=True)
class LiveResult:
    """`None` is unknown. A real camera has no ground truth, and so no `events` and no `false_alerts`.

    `devices` names the real ones. `waiting` are alerts that the gateway has yet to confirm. `fps` counts from the first
    frame, and `render_s` is the part of a frame's time that went on drawing the simulated scene.
    """

    scenario: Scenario = field(repr=False)
    node: str
    devices: dict[str, str]
    seconds: float
    frames: int
    fps: float
    render_s: float | None
    events: list[Event] | None
    alerts: list[ReceivedAlert]
    false_alerts: int | None
    waiting: list[Alert]
    troubles: list[ReceivedTrouble]
    device_news: list[DeviceNews]
    packets: int
    airtime_s: float
    peak_c: float | None
    throttled: bool | None
    lag_s: float
    cpu_s_by_stage: dict[str, float]
    notes: list[str]
    commands: list[UserCommand] = field(default_factory=list)
    energy_wh: None = None
    """Nothing measures it."""

    def summary(self) -> dict[str, Any]:
        """What `run --json` prints and summary.json holds."""
        values = asdict(replace(self, scenario=Scenario()))
        return {"format": FORMAT, "live": True, **values, "scenario": self.scenario.name, "seed": self.scenario.seed}


class Tally:
    """An observer."""

    def __init__(self) -> None:
        self.frames, self.first_frame_s, self.vitals = 0, 0.0, Vitals()
        self.waiting: dict[int, Alert] = {}
        self.alerts: list[ReceivedAlert] = []
        self.news: list[DeviceNews] = []
        self.peak_c: float | None = None
        self.throttled: bool | None = None

    def __call__(self, now_s: float, node: str, message: Message) -> None:
        match message:
            case Tracks():
                self.frames, self.first_frame_s = self.frames + 1, self.first_frame_s if self.frames else now_s
            case Queued(serial, alert):
                self.waiting[serial] = alert
            case Withdrawn(serial):
                self.waiting.pop(serial, None)
            case Delivered(serial=serial):
                self.waiting.pop(serial, None)
                self.alerts.append(ReceivedAlert.of(message, now_s, None))
            case DeviceState(device, working, detail):
                self.news.append(DeviceNews(now_s, device, working, detail))
            case Vitals(temperature_c=chip_c, throttled=throttled):
                self.vitals = message
                self.peak_c = max((c for c in (self.peak_c, chip_c) if c is not None), default=None)
                self.throttled = self.throttled if throttled is None else throttled or bool(self.throttled)


class CountedRadio:
    """It counts what was handed to the radio, as the link's budget does."""

    def __init__(self, radio: Radio) -> None:
        self._radio, self.packets, self.airtime_s = radio, 0, 0.0

    def transmit(self, request: Transmit, reply: Reply) -> None:
        self.packets += 1
        self.airtime_s += request.modulation.packet_s(len(request.packet))
        self._radio.transmit(request, reply)

    def listen(self, reply: Reply) -> None:
        self._radio.listen(reply)
