"""The shared motion logic against a simulated head, on simulated time, so that errors can be held to tight bounds."""

from dataclasses import astuple, replace

import pytest

from actors.actor import Move, Turn
from actors.errors import InputError
from actors.geometry import Pose, wrap_deg
from hardware.heads.gearing import Gearing, Motor
from hardware.heads.mechanism import Mechanism
from hardware.heads.none import NoHead
from hardware.heads.pilot import Pilot
from hardware.heads.reckoning import Reckoning
from hardware.heads.unit import Unit
from hardware.heads.visca.unit import ViscaUnit
from hardware.heads.wire import Position
from twin.devices.head import SimulatedHead
from twin.runtime.clock import Clock
from twin.scenario.head import Head


class Bench:
    """A wire with no protocol. The pilot believes `Head()`, and the head is as `real` says."""

    finishes = False

    def __init__(self, start=Pose(), *, position=True, go_to=True, limits=None, **real):  # noqa: B008
        self.clock, self.goes_to, self.arrivals, self.drives = Clock(), go_to, [], []
        believed, real = Head(pan_limits_deg=limits), Head(**{"pan_limits_deg": limits, **real})
        self.head = SimulatedHead(self.clock, real, start)
        self._mechanism = Mechanism(self.head, real, Gearing(Unit(), real), self.clock)
        self.pilot = Pilot(self, Gearing(Unit(), believed), believed, self.arrivals.append)
        self._position, self._steps = position, 0
        self.run(0.2)

    def go(self, target):
        self._mechanism.go(dict(zip(Motor, target, strict=True)))

    def drive(self, codes):
        self.drives.append(codes)
        self._mechanism.drive(dict(zip(Motor, codes, strict=True)), timeout_s=3)

    def run(self, duration_s, command=None):
        """Returns the worst error in the pan of a frame that is 0.15 s old."""
        if command:
            self.pilot.start(self.clock.now_s, command)
        worst_deg = 0
        for _ in range(round(duration_s * 100)):
            self._steps += 1
            self.clock.run(now_s := self._steps / 100)
            if self._position and self._steps % 10 == 0:
                for motor, value in zip(Motor, self._mechanism.position(), strict=True):
                    self.pilot.where.hear(Position(motor, value, now_s))
            self.pilot.tick(now_s)
            then_s = max(now_s - 0.15, 0)
            worst_deg = max(
                worst_deg, abs(wrap_deg(self.pilot.where.pose_at(then_s).pan_deg - self.head.pose_at(then_s).pan_deg))
            )
        return worst_deg

    @property
    def pose(self):
        return astuple(self.head.pose_at(self.clock.now_s))


@pytest.mark.parametrize("position", [True, False])
@pytest.mark.parametrize("go_to", [True, False])
def test_a_slow_move_takes_the_time_that_its_speed_says_and_is_tracked_all_the_way(position, go_to):
    bench = Bench(position=position, go_to=go_to)
    bench.run(5, Move(Pose()))
    assert bench.run(5.9, Move(Pose(-60, -20, 2), 10)) < 0.05
    assert len(bench.arrivals) == 1
    bench.run(0.8)
    assert astuple(bench.arrivals[1]) == pytest.approx(bench.pose, abs=0.1)
    assert bench.pose == pytest.approx((-60, -20, 2), abs=0.15)


def test_reports_correct_a_model_that_has_the_speed_and_the_delay_wrong():
    bench = Bench(Pose(50, 0), speed_deg_s=60, delay=0.3)
    assert bench.run(4, Move(Pose(-100, -10))) < 1  # dead reckoning would be 70° out
    assert [astuple(pose) for pose in bench.arrivals] == [pytest.approx((-100, -10, 1), abs=0.1)]


def test_a_head_that_sets_off_late_does_not_change_the_pose_of_frames_taken_at_rest():
    pan = Reckoning(30, acceleration=400, step=0.04)
    pan.report(1.0, 30)
    pan.go_to(1.3, 90, speed=100)
    pan.report(1.5, 31)  # the model has it at 38 by now
    assert pan.at(1.25) == 30


def test_a_head_with_no_go_to_creeps_back_to_a_target_that_it_overshot():
    bench = Bench(go_to=False, delay=0.18)
    bench.run(4, Move(Pose(90, 0)))
    assert (bench.pose[0], len(bench.arrivals), bench.pilot.fault) == (pytest.approx(90, abs=2), 1, "")


def test_a_head_that_could_be_anywhere_is_given_time_for_a_whole_turn():
    bench = Bench(Pose(170, 0), position=False, limits=(-170, 170))
    while not bench.arrivals:
        bench.run(0.01, None if bench.pilot.busy else Move(Pose(-170, 0), 20))
    assert bench.pose[0] == pytest.approx(-170, abs=1)


def test_an_endless_turn_outlasts_the_head_s_own_timeout_and_a_limited_one_stops_at_the_site_s_limit():
    bench = Bench()
    assert bench.run(10, Turn(50)) < 0.05
    assert bench.head.travel_deg(bench.clock.now_s) == pytest.approx(50 * (10 - 0.1 - 50 / 300 / 2), abs=0.1)
    bench = Bench(limits=(-30, 40), pan_limits_deg=None)
    bench.run(3, Turn(50))
    assert (bench.pose[0], bench.arrivals) == (pytest.approx(40), [])


def test_a_sweep_that_moves_its_target_on_with_each_frame_does_not_restart_the_motor():
    bench = Bench()
    for step in range(7):
        bench.run(0.12, Move(Pose(100 + step, 0), 20))
    assert bench.drives == [(20, 0, 0)]


@pytest.mark.parametrize("speed_deg_s", [None, 20])
def test_a_jammed_head_is_a_fault_gives_its_true_pose_and_finishes_the_move_once_freed(speed_deg_s):
    bench = Bench()
    bench.run(0.5, Move(Pose(100, 0), speed_deg_s))
    bench.head.stick(True)
    bench.run(5)
    assert "from its target" in bench.pilot.fault
    assert astuple(bench.arrivals[0]) == pytest.approx(bench.pose) != (100, 0, 1)
    bench.head.stick(False)
    bench.run(11)
    assert (bench.pilot.fault, bench.pose[0]) == ("", pytest.approx(100))


def test_an_end_stop_that_the_site_file_lacks_is_named():
    bench = Bench(pan_limits_deg=(-20, 20))
    bench.run(3, Turn(30))
    assert "set head.pan_limits_deg" in bench.pilot.fault


def test_zero_inversion_and_presets_turn_site_angles_into_the_head_s_own():
    gearing = Gearing(ViscaUnit(preset="evi-d100", zero_deg=170, invert_tilt=True), Head(pan_limits_deg=(-200, -50)))
    assert gearing.limits[:2] == ((-200, -90), (-25, 25))
    assert (gearing.to_own(Motor.PAN, -160), gearing.to_own(Motor.TILT, -10)) == (30, 10)
    assert (gearing.code(Motor.PAN, -10.5), gearing.code(Motor.TILT, 27)) == (-0x09, -0x0D)
    assert gearing.top_codes[:2] == (0x13, 0x13)  # 100°/s in Sony's table
    with pytest.raises(InputError, match="pan_limits_deg lies outside"):
        Gearing(ViscaUnit(preset="evi-d100"), Head(pan_limits_deg=(150, 210)))


def test_a_mast_that_leans_east_looks_down_to_the_east_and_up_to_the_west():
    gearing = Gearing(Unit(lean_deg=3, lean_toward_deg=90), Head())
    assert [gearing.to_site(pan, 0, 0).tilt_deg for pan in (90, 0, -90)] == pytest.approx([-3, 0, 3])
    assert astuple(gearing.to_site(0, -90, 0))[:2] == pytest.approx((-90, -87))
    assert astuple(gearing.to_site(*gearing.from_site(Pose(25, -40, 4)))) == pytest.approx((25, -40, 4))


def test_with_no_head_the_first_pose_asked_for_holds_and_any_other_is_reported_once():
    heard, pose = [], Pose(30, -18)
    head = NoHead("none", Head(), None, heard.append)
    for command in (Move(pose), Move(replace(pose, pan_deg=0)), Turn(5)):
        head.command(command, heard.append)
    assert (heard[0].pose, head.pose_at(1), [state.working for state in heard[1:]]) == (pose, pose, [False])
    assert NoHead("none://?pan_deg=270&tilt_deg=-5", Head(), None, print).pose_at(0) == Pose(-90, -5)
