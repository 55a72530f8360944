"""What the messages say of a node now. They are the same whether they are live or recorded."""

import math
from collections import deque
from dataclasses import replace

from actors.actor import Message, Move
from actors.geometry import Point, Pose, View
from actors.link.news import Acknowledged, Heartbeat, HeldBack, Sent
from actors.messages import Alert, Delivered, Frame, Outbox, Received, Tracks, Vitals
from actors.objects.windows import Searched, Verdict
from twin.control.overview import Gauges
from twin.recording.commands import Steered

KINDS = (Tracks, Searched, Alert, Vitals, Outbox, Sent, HeldBack, Received, Acknowledged, Delivered, Heartbeat, Steered)
HOUR_S = 3600.0
RECENT_S = 4.0  # for this long an alert is shown, and a frame counts towards the rate


def node_of(station: str, message: Message) -> str:
    """A gateway and a user name the node that they speak of."""
    return message.node if isinstance(message, Delivered | Heartbeat | Steered) else station


def _carried(verdict: Verdict, before: View, after: View) -> Verdict | None:
    """Into another view from the same mount."""
    pixels, depths = after.project(before.rays([verdict.window[:2], verdict.window[2:]]))
    x1, y1, x2, y2 = pixels.ravel().tolist()
    inside = depths.min() > 0 and x1 < after.width and x2 > 0 and y1 < after.height and y2 > 0
    return replace(verdict, window=(x1, y1, x2, y2)) if inside else None


class Logbook:
    """`heard_s` is when its last frame had been analysed."""

    def __init__(self) -> None:
        self.seen: Tracks | None = None
        self.aim: Pose | None = None
        self.heard_s = -math.inf
        self._searched: Searched | None = None
        self._alerts: deque[tuple[float, Alert]] = deque(maxlen=4)
        self._frames_s: deque[float] = deque(maxlen=32)
        self._sent: deque[tuple[float, float]] = deque()
        self._vitals, self._free_s = Vitals(), 0.0
        self._outbox: int | None = None
        self._rssi_dbm: float | None = None

    def note(self, now_s: float, message: Message) -> None:
        match message:
            case Tracks(frame):
                self.seen = message
                self._count(now_s, frame)
            case Searched(frame):
                self._searched = message
                if not self.seen or not self.seen.sightlines:
                    self.seen = Tracks(frame, ())  # a node that searches only for objects tracks nobody
                self._count(now_s, frame)
            case Alert():
                self._alerts.append((now_s, message))
            case Vitals():
                self._vitals = message
            case Outbox(waiting):
                self._outbox = waiting
            case Sent(_, airtime_s):
                self._sent.append((now_s, airtime_s))
                while self._sent[0][0] < now_s - HOUR_S:
                    self._sent.popleft()
            case HeldBack(for_s):
                self._free_s = now_s + for_s
            case Received(rssi_dbm=rssi_dbm) | Acknowledged(rssi_dbm=rssi_dbm) | Delivered(rssi_dbm=rssi_dbm):
                self._rssi_dbm = rssi_dbm or self._rssi_dbm
            case Heartbeat(_, battery, chip_c, _, waiting, rssi_dbm):
                self._rssi_dbm = rssi_dbm
                if not self.seen:  # in a gateway's recording
                    self._vitals, self._outbox = Vitals(chip_c, battery=battery), waiting
            case Steered(_, command):
                self.aim = command.pose if isinstance(command, Move) else None

    def windows(self, seen: Tracks | None) -> tuple[Verdict, ...]:
        """Those of the last search, unless that is long past, where they fall in this frame."""
        searched = self._searched
        if not (searched and seen) or seen.frame.taken_s - searched.frame.taken_s > RECENT_S:
            return ()
        if seen.frame.number == searched.frame.number:
            return searched.verdicts
        return tuple(filter(None, (_carried(each, searched.frame.view, seen.frame.view) for each in searched.verdicts)))

    def tracked(self, now_s: float) -> dict[int, Point]:
        recent = self.seen and now_s - self.heard_s < RECENT_S
        return {track.identity: track.at for track in self.seen.tracks} if self.seen and recent else {}

    def alerts(self, now_s: float) -> tuple[Alert, ...]:
        return tuple(alert for raised_s, alert in self._alerts if now_s - raised_s < RECENT_S)

    def gauges(self, now_s: float) -> Gauges:
        airtime_s = sum(seconds for sent_s, seconds in self._sent if sent_s > now_s - HOUR_S)
        return Gauges(
            self._vitals, self._fps(now_s), self._outbox, airtime_s, max(self._free_s - now_s, 0), self._rssi_dbm
        )

    def _count(self, now_s: float, frame: Frame) -> None:
        self.heard_s = now_s
        if not self._frames_s or frame.taken_s > self._frames_s[-1]:
            self._frames_s.append(frame.taken_s)

    def _fps(self, now_s: float) -> float | None:
        if len(self._frames_s) < 2:
            return None
        *earlier, last_s = self._frames_s
        counted = [time_s for time_s in earlier if last_s - time_s < RECENT_S] or earlier[-1:]
        period_s = (last_s - counted[0]) / len(counted)
        return 1 / period_s if now_s - self.heard_s < max(RECENT_S, 2 * period_s) else 0.0
