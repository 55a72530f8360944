"""Follows each alert from its node's outbox to the gateway, or to where it got stuck."""

from bisect import bisect_left
from dataclasses import dataclass, field
from operator import itemgetter

from actors.actor import Message
from actors.link.news import Acknowledged, HeldBack, Sent, Withdrawn
from actors.messages import Alert
from twin.scoring.causes import MissCause
from twin.scoring.downtime import Downtime
from twin.scoring.events import FalseTrack
from twin.scoring.outages import OUTAGES
from twin.scoring.post import Post
from twin.wording import counted, span

_ANSWER_S = 3.0  # a packet that ended later than this before the run did may yet be answered


@dataclass(slots=True)
class Journey:
    """`event` is the index of what the alert is about. `tries` are the start and end of each packet that held it."""

    alert: Alert
    queued_s: float
    event: int | None
    track: FalseTrack | None
    tries: list[tuple[float, float]] = field(default_factory=list)
    withdrawn: str | None = None


class Traffic:
    """Of one node. `journeys` are by serial."""

    def __init__(self, post: Post) -> None:
        self._post = post
        self.journeys: dict[int, Journey] = {}
        self._packets: list[tuple[float, float]] = []  # since the last answer
        self._held_s = self._free_s = -1.0

    def note(self, now_s: float, message: Message) -> None:
        match message:
            case Sent(serials, airtime_s):
                self._packets.append((now_s, now_s + airtime_s))
                for serial in serials:
                    if serial in self.journeys:  # or it is a trouble's
                        self.journeys[serial].tries.append(self._packets[-1])
            case HeldBack(for_s):
                self._held_s, self._free_s = now_s, now_s + for_s
            case Acknowledged():
                self._packets = [packet for packet in self._packets if packet[0] >= now_s]
            case Withdrawn(serial, reason) if serial in self.journeys:
                self.journeys[serial].withdrawn = reason

    def fate(self, journey: Journey, site: Downtime, now_s: float) -> tuple[MissCause, str]:
        """Of an alert that has not arrived."""
        node, since_s = self._post.node, journey.queued_s
        if journey.withdrawn == "disarmed":
            return "disarmed", "The alert was raised, and dropped because the gateway had disarmed the node."
        if journey.withdrawn:
            return "outbox_full", f"The alert was dropped unsent from a full outbox of {node.radio.outbox}."
        # While greetings and other alerts go unanswered, this one never gets a packet of its own.
        others = self._packets[bisect_left(self._packets, since_s, key=itemgetter(0)) :]
        own = [packet for packet in journey.tries if packet[1] <= now_s]
        if lost := sorted({*own, *(packet for packet in others if packet[1] <= now_s - _ANSWER_S)}):
            return self._loss(lost, site)
        lost_s = {what: self._post.downtime.seconds(what, since_s, now_s) for what in OUTAGES}
        if self._held_s >= since_s and self._free_s > now_s:
            more = f"and the duty cycle allowed no packet for {span(self._free_s - now_s)} more"
            return "duty_cycle", f"The alert had waited {span(now_s - since_s)} when the run ended, {more}."
        if sum(lost_s.values()) > (now_s - since_s) / 2:
            cause, words = OUTAGES[what := max(lost_s, key=lost_s.__getitem__)]
            return cause, f"The alert was in its outbox, and then it {words} for {span(lost_s[what])}."
        if self._held_s >= since_s:
            return "duty_cycle", f"The alert waited {span(now_s - since_s)} behind others that the duty cycle had held."
        return "run_ended", f"The alert was raised {span(now_s - since_s)} before the run ended, and was on its way."

    def _loss(self, lost: list[tuple[float, float]], site: Downtime) -> tuple[MissCause, str]:
        sent, margin_db = f"The alert was raised and {counted(len(lost), 'packet')} sent", self._post.margin_db
        if margin_db is not None and margin_db < 0:
            return "out_of_radio_range", f"{sent}, on a link {-margin_db:.1f} dB too weak."
        down, jammed = (
            sum(site.held(what, *packet) for packet in lost) for what in ("gateway_outage", "jammed_channel")
        )
        if down > len(lost) / 2:
            return "gateway_down", f"{sent}, {'all' if down == len(lost) else down} while the gateway was down."
        if jammed:
            return "packet_lost", f"{sent}, {'all' if jammed == len(lost) else jammed} into a jammed channel."
        margin = "" if margin_db is None else f", on a link with {margin_db:.0f} dB to spare for fading and collisions"
        return "packet_lost", f"{sent}, with no answer{margin}."
