"""Why no node raised an alert for an event. Each node has its own reason, and that of the best placed is given."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from actors.geometry import bearing_deg
from twin.scoring.causes import Miss, MissCause
from twin.scoring.evidence import Evidence, Tally
from twin.scoring.outages import outage
from twin.scoring.outlook import outlook
from twin.scoring.post import Post
from twin.scoring.sight import LEAST_LIT, Stage
from twin.scoring.truth import EARLY_S, Truth
from twin.wording import counted, span
from twin.world import World

_UNSEEN: tuple[MissCause, ...] = ("never_in_view", "hidden", "too_small", "too_dark", "blurred")

# All assumed.
_FEW_FRAMES, _LOW_FPS, _LOWEST_FPS = 8, 4.0, 0.5  # too few frames: few at a low rate, or any number at the lowest
_GLIMPSE_S, _GLIMPSE_SHARE = 0.5, 0.25  # to be in view for less than both is not to be in view
_HELD_SHARE = 0.6  # of an event, that a rule needs its people tracked for; but no longer than this, by kind
_HELD_S, _LONGEST_HELD_S = {"running": 2.0, "zone_entry": 2.0}, 60.0


def diagnose(index: int, truth: Truth, posts: Iterable[Post], evidence: Evidence, world: World, now_s: float) -> Miss:
    cases = []
    for post in posts:
        key = index, post.node.name
        if truth.thing is None or post.node.name in truth.searchers:
            cases.append(_Case(truth, post, evidence.tallies.get(key, Tally()), evidence.work_s.get(key), world, now_s))
    case = max(cases, key=lambda case: case.standing)
    cause, sentence = case.finding
    return Miss(cause, case.post.node.name, sentence)


@dataclass(frozen=True)
class _Case:
    """One event at one node."""

    truth: Truth
    post: Post
    tally: Tally
    work_s: float | None
    world: World
    now_s: float

    @cached_property
    def finding(self) -> tuple[MissCause, str]:
        if self.truth.thing is None and not self.post.node.search.people:
            return "not_detected", "It does not look for people: search.people is off."
        if excuse := outage(self.post, self.tally, self.truth.start_s, self._end_s) or self._starvation():
            if self._is_in_reach:
                return excuse
            if not self._frames:
                stage = self._outlook.typical
                return _UNSEEN[stage], f"It took no frame, but at best: {_failing(self._outlook, stage)}."
        return self._of_person() if self.truth.thing is None else self._of_thing()

    @cached_property
    def standing(self) -> tuple[float, float, float]:
        """A node with a plain view outranks one without, then the one to which the event is larger, then the nearer."""
        cause, away_m = self.finding[0], math.dist(self.post.node.at[:2], self.truth.at)
        if self.truth.thing is None and not self.post.node.search.people:
            return -1, 0, -away_m
        if cause not in _UNSEEN:
            return Stage.PLAIN, self.tally.tallest_px or self._outlook.tallest_px, -away_m
        tally = self.tally if self._frames else self._outlook
        hidden = tally.best.get(Stage.HIDDEN) if cause == "hidden" else None
        # What hides it from a node that is near enough says more than its size from afar.
        rank = Stage.SMALL + 0.5 if hidden and hidden.size_px >= hidden.needed_px else _UNSEEN.index(cause)
        return rank, tally.tallest_px * (cause != "never_in_view"), -away_m

    @cached_property
    def _frames(self) -> int:
        return self.tally.frames.total()

    @cached_property
    def _end_s(self) -> float:
        return min(self.truth.end_s, self.now_s)

    @cached_property
    def _length_s(self) -> float:
        """Of the time in which frames were tallied."""
        margin_s = EARLY_S * (self.truth.thing is None)
        return max(min(self._end_s + margin_s, self.now_s) - max(self.truth.start_s - margin_s, 0), 1e-3)

    @cached_property
    def _outlook(self) -> Tally:
        return outlook(self.post, self.truth, self._end_s, self.world)

    @property
    def _is_in_reach(self) -> bool:
        return self._outlook.typical >= Stage.PLAIN

    def _starvation(self) -> tuple[MissCause, str] | None:
        node, frames, fps = self.post.node, self._frames, self._frames / self._length_s
        too_few = fps < _LOWEST_FPS or (frames < _FEW_FRAMES and fps < _LOW_FPS)
        looked_away = node.patrol.kind != "fixed" and self.tally.typical == Stage.OUT_OF_VIEW
        if frames and (not too_few or looked_away or self.truth.thing is not None):
            return None
        if self._was_cut_short and self._length_s < 2 * EARLY_S:
            return "run_ended", f"The run ended {span(self.now_s - self.truth.start_s)} into it."
        most_fps, key = min((node.detector.max_fps, "detector.max_fps"), (node.camera.fps, "camera.fps"))
        taken = f"{counted(frames, 'frame').capitalize()} analysed in {span(self._length_s)}"
        if self.work_s is not None and self.work_s > 1 / most_fps:
            return "cpu_busy", f"{taken}: the board took {span(self.work_s)} over one."
        return "not_sampled", f"{taken}, with {key} = {most_fps:g}."

    @property
    def _was_cut_short(self) -> bool:
        return self.truth.thing is None and self.truth.end_s + EARLY_S > self.now_s

    def _of_person(self) -> tuple[MissCause, str]:
        tally, frames, frame_s = self.tally, self._frames, self._length_s / self._frames
        stage, tracked, seen = tally.typical, tally.frames[Stage.TRACKED], frames - tally.frames[Stage.OUT_OF_VIEW]
        if 0 < seen < _GLIMPSE_SHARE * frames and seen * frame_s < _GLIMPSE_S and stage >= Stage.PLAIN:
            return "never_in_view", f"In view in only {seen} of {counted(frames, 'frame')}."
        needed_s = min(_HELD_SHARE * self._length_s, _HELD_S.get(self.truth.kind, _LONGEST_HELD_S))
        longest = min(max(tally.by_identity.values(), default=0), tracked)
        if tracked * frame_s < needed_s and stage < Stage.TRACKED:
            return self._untracked(stage, seen)
        if tally.tallest_px < (least_px := tally.best[Stage.TRACKED].needed_px):
            small = f"at most {tally.tallest_px:.0f} px tall, where a rule needs {least_px:.0f}"
            return "too_small", f"Tracked in {counted(tracked, 'frame')}, but {small}."
        if self._was_cut_short:
            return "run_ended", f"Tracked for {span(tracked * frame_s)}, and then the run ended."
        share = f"Tracked in {tracked:,} of {counted(frames, 'frame')}"
        if longest * frame_s >= needed_s:
            rule = "is in behaviours.off" if self.truth.kind in self.post.node.behaviours.off else "did not fire"
            return "rule_not_met", f"{share}, up to {tally.tallest_px:.0f} px tall, but the rule {rule}."
        if len(tally.by_identity) > 1 and tracked * frame_s >= needed_s:
            broken = f"under {len(tally.by_identity)} identities, and at most {span(longest * frame_s)} under one"
            return "track_lost", f"{share}, but {broken}."
        return "track_lost", f"{share}, and out of view in {frames - seen:,}."

    def _untracked(self, stage: Stage, seen: int) -> tuple[MissCause, str]:
        tally = self.tally
        if stage < Stage.PLAIN:
            return self._unseen(stage)
        plain, tracked = (sum(n for at, n in tally.frames.items() if at >= s) for s in (Stage.PLAIN, Stage.TRACKED))
        found = tracked + tally.frames[Stage.DETECTED]
        if stage == Stage.DETECTED:
            return (
                "track_lost",
                f"Detected in {found:,} of {counted(seen, 'frame')}, but tracked in {tracked or 'none'}.",
            )
        shown = f"Plain to see in {counted(plain, 'frame')}, up to {tally.tallest_px:.0f} px tall"
        return "not_detected", f"{shown}, and detected in {found or 'none'}."

    def _of_thing(self) -> tuple[MissCause, str]:
        """One good look at an object could do, so its cause is the farthest stage that it ever reached."""
        stage = max(self.tally.frames)
        frames = counted(self.tally.frames[stage], "frame")
        if stage == Stage.TRACKED:
            return "not_confirmed", f"Named in {frames}, but not surely or often enough for an alert."
        if stage == Stage.DETECTED:
            return "not_recognised", f"A window held it in {frames}, and the classifier never named its kind."
        if stage == Stage.PLAIN:
            return "not_examined", f"Plain to see in {frames}, but no window held half of it."
        return self._unseen(stage)

    def _unseen(self, stage: Stage) -> tuple[MissCause, str]:
        if stage == Stage.OUT_OF_VIEW:
            east, north = (at - mount for at, mount in zip(self.truth.at, self.post.node.at, strict=False))
            where = f"{math.hypot(east, north):.0f} m away, at a pan of {bearing_deg(east, north):z.0f}°"
            return "never_in_view", f"Outside all {counted(self._frames, 'frame')}: it was {where}."
        frames = f"{self.tally.frames[stage]:,} of {counted(self._frames, 'frame')}"
        return _UNSEEN[stage], f"In {frames}: {_failing(self.tally, stage)}."


def _failing(tally: Tally, stage: Stage) -> str:
    best = tally.best[stage]
    return {
        Stage.OUT_OF_VIEW: "outside the view",
        Stage.HIDDEN: f"behind something, with at most {best.visible:.0%} showing",
        Stage.SMALL: f"at most {math.floor(best.size_px)} px tall, where {best.needed_px:.0f} are needed",
        Stage.DARK: f"at most {best.lit:.0%} as bright as by day, where {LEAST_LIT:.0%} is needed",
        Stage.BLURRED: f"{best.size_px:.0f} px tall, and smeared over {best.smear_px:.0f} px or more by the pan",
    }[stage]
