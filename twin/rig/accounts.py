"""Keeps a node's record through a run, and sums it up."""

from operator import sub

from twin.devices.board import BoardReport
from twin.rig.node import Rig
from twin.rig.stage import Stage
from twin.scoring.result import Energy, NodeResult, Reading

_MOST_READINGS = 336  # one every half hour for a week
_DAY_S = 86400


class Accounts:
    def __init__(self, stage: Stage, rig: Rig) -> None:
        self._clock, self._rig, self._channel = stage.clock, rig, stage.scenario.channel
        self._step_s = max(stage.world.duration_s / _MOST_READINGS, 1.0)
        self._last: tuple[float, ...] = (0.0,) * 5
        self._series: list[Reading] = []
        stage.clock.after(self._step_s, self._tick)

    def result(self, frames: int, alerts_raised: int, link_margin_db: float) -> NodeResult:
        rig, now_s = self._rig, self._clock.now_s
        rig.supply.settle()
        rest = [self._reading()] if now_s - self._last[0] > 1e-3 else []
        board, seconds = rig.board.report(now_s), self._seconds_by_state()
        figures = self._figures(board)
        frames += round(rig.camera.skipped_frames)
        return NodeResult(
            rig.node.name,
            board.name,
            frames=frames,
            fps=frames / max(seconds["running"], 1e-3),
            cpu_load=board.load,
            alerts_raised=alerts_raised,
            packets=rig.radio.packets,
            airtime_s=rig.radio.airtime_s,
            link_margin_db=link_margin_db,
            energy_wh=rig.supply.drawn_j / 3600,
            energy=self._energy(now_s - seconds["no_power"] - seconds["overheated"], seconds["overheated"]),
            seconds=seconds,
            down_s=seconds["no_power"] + seconds["overheated"],
            boots=rig.boots,
            motion_wakes=rig.motion_wakes,
            peak_c=board.peak_c,
            throttled_s=board.throttled_s,
            memory_mb=board.memory_mb,
            travel_deg=rig.head.travel_deg(now_s),
            origins={key: origin for key, (origin, _) in figures.items()},
            ranges={key: bounds for key, (_, bounds) in figures.items() if bounds},
            series=self._series + rest,
        )

    def _seconds_by_state(self) -> dict[str, float]:
        now_s, states = self._clock.now_s, ("waking", "asleep", "no_power", "overheated")
        seconds = {state: float(self._rig.downtime.seconds(state, 0, now_s)) for state in states}
        return {"running": max(now_s - sum(seconds.values()), 0.0), **seconds}

    def _energy(self, powered_s: float, halted_s: float) -> Energy:
        """What a node needs is judged by the time that it could work, or a dead one would seem thrifty."""
        supply, battery, now_s = self._rig.supply, self._rig.node.power.battery, self._clock.now_s
        used_j = self._rig.energy_j(now_s)
        used_j["standby"] = max(used_j["standby"] - self._rig.halted_w * halted_s, 0)
        used_j["converter"] = sum(used_j.values()) * (1 / self._rig.node.power.efficiency - 1)
        by_consumer = {name: joules / 3600 * _DAY_S / max(powered_s, 1e-3) for name, joules in used_j.items()}
        need = sum(by_consumer.values())
        return Energy(
            wh_per_day=need,
            by_consumer=by_consumer,
            harvest_wh=supply.offered_j / 3600,
            spilled_wh=supply.spilled_j / 3600,
            lowest_charge=supply.lowest_charge,
            final_charge=supply.charge,
            autonomy_days=battery.capacity_wh * (1 - battery.cutoff) / need if battery and need else None,
        )

    def _figures(self, board: BoardReport) -> dict[str, tuple[str, tuple[float, float] | None]]:
        """The origin and range of each that the run used."""
        rig, power, profile = self._rig, self._rig.node.power, self._rig.board.profile
        figures: dict[str, tuple[str, tuple[float, float] | None]] = {key: f[1:] for key, f in board.figures.items()}
        if power.sleeps:
            figures["sleep_w"] = profile.sleep_w.origin, profile.sleep_w.range
        if rig.boots and power.wake_delay is None:
            figures["boot_s"] = profile.boot_s.origin, profile.boot_s.range
        optional = {
            "night": rig.camera.saw_night,
            "battery": power.battery,
            "solar": power.panel,
            "motion_sensors": power.motion_sensors,
        }
        for key in ("camera", "head", "converter", *(key for key, used in optional.items() if used)):
            figures[key] = "estimated", None
        path_loss = "measured" if self._channel.measurements else "estimated"
        return figures | {"cooling": (board.cooling_origin, None), "path_loss": (path_loss, None)}

    def _tick(self) -> None:
        self._series.append(self._reading())
        self._last = self._totals()
        self._clock.after(self._step_s, self._tick)

    def _reading(self) -> Reading:
        rig = self._rig
        seconds, drawn_j, offered_j, busy_s, airtime_s = map(sub, self._totals(), self._last)
        rates = drawn_j / seconds, offered_j / seconds, busy_s / seconds
        return Reading(self._clock.now_s, rig.state, rig.supply.charge, rig.vitals.temperature_c, *rates, airtime_s)

    def _totals(self) -> tuple[float, ...]:
        rig, now_s = self._rig, self._clock.now_s
        rig.supply.settle()
        busy_s = rig.board.report(now_s).load * now_s
        return now_s, rig.supply.drawn_j, rig.supply.offered_j, busy_s, rig.radio.airtime_s
