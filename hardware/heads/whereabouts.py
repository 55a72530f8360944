"""Where a head points: the reckoning of its three motors, in the site's terms."""

from actors.geometry import Pose
from hardware.heads.gearing import ZOOM_RAMP_S, Gearing, Motor, nearest_deg
from hardware.heads.reckoning import Reckoning
from hardware.heads.wire import Position
from twin.scenario.head import Head

_STEP = (0.04, 0.04, 0.002)  # assumed, by motor, in degrees and the zoom's logarithm: less is an encoder's jitter
_FRESH_S = 1.5  # older reports are no feedback


class Whereabouts:
    """Until it is `placed`, by a report or a go-to, the head may be anywhere."""

    def __init__(self, gearing: Gearing, settings: Head) -> None:
        rates = (settings.acceleration_deg_s2, settings.acceleration_deg_s2, gearing.speeds[2][0] / ZOOM_RAMP_S)
        self.axes = [Reckoning(gearing.from_own(motor, 0), rates[motor], _STEP[motor]) for motor in Motor]
        self._gearing, self.placed = gearing, False

    def pose_at(self, time_s: float) -> Pose:
        return self._gearing.to_site(*(axis.at(time_s) for axis in self.axes))

    def has_feedback(self, now_s: float, motor: Motor = Motor.PAN) -> bool:
        return now_s - self.axes[motor].reported_s < _FRESH_S

    def knows_all(self, now_s: float) -> bool:
        return all(self.has_feedback(now_s, motor) for motor in self._gearing.motors)

    def hear(self, position: Position) -> None:
        motor, axis = position.motor, self.axes[position.motor]
        value = self._gearing.from_own(motor, position.value)
        if motor is Motor.PAN:
            low, high = self._gearing.limits[motor]
            value = nearest_deg(value, (low + high) / 2 if high - low < 360 else axis.at(position.time_s))
            self.placed = True
        axis.report(position.time_s, value)
