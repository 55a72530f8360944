"""One login to an ONVIF camera, through onvif-zeep-async."""

import logging
import math
import re
import sys
from datetime import timedelta
from typing import Any

from actors.extras import needing
from hardware.address import Address
from hardware.heads.gearing import Motor, Triple
from hardware.heads.onvif.unit import FIELDS, POSITION_SPACES, VELOCITY_SPACES, OnvifUnit
from twin.field.memory import give_back

with needing("onvif"):
    # httpx, which the library imports, does without its command line if it must. That spares a node 5 MB.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    import aiohttp
    from zeep.exceptions import Fault, TransportError

    # On import the library sets up logging for the whole program, unless that looks done.
    logging.root.addHandler(_placeholder := logging.NullHandler())
    from onvif import ONVIFCamera

    logging.root.removeHandler(_placeholder)
    logging.getLogger("onvif").addHandler(_placeholder)

_LONGEST_CODE = 60
_MOVE_TIMEOUT = timedelta(seconds=3)  # so that the head stops by itself if this program is killed


class Unusable(Exception):
    """Trying again soon would not help. The text follows the camera's name."""


class _Camera(ONVIFCamera):  # type: ignore[misc]
    """The library signs each request with a WS-UsernameToken. Newer cameras want HTTP digest as well."""

    web: aiohttp.ClientSession

    async def create_onvif_service(self, *arguments: Any, **keys: Any) -> Any:
        service = await super().create_onvif_service(*arguments, **keys)
        service.transport.session = self.web
        return service


class Session:
    """Tokens are dated by the camera's clock, since one that is 20 s off refuses the right password."""

    def __init__(self, address: Address, unit: OnvifUnit, *, zooms: bool) -> None:
        self._wanted, self._parts = unit.profile, ["PanTilt", *["Zoom"] * zooms]
        self._camera = _Camera(
            address.host,
            address.port or 80,
            address.user,
            address.password,
            no_cache=True,
            adjust_time=True,
            nat_override=not unit.follow_addresses,
        )
        digest = [aiohttp.DigestAuthMiddleware(address.user, address.password)] if address.user else []
        self._camera.web = aiohttp.ClientSession(middlewares=digest)
        self.goes_to = False

    async def open(self) -> None:
        try:
            await self._camera.update_xaddrs()
            if not any(namespace.endswith("/ptz/wsdl") for namespace in self._camera.xaddrs):
                raise Unusable("has no PTZ service: use the head `none`")
            profiles = await (await self._camera.create_media_service()).GetProfiles()
        except (Fault, TransportError) as error:
            if refuses_login(error):
                raise Unusable("refuses the login: check the user and password of its ONVIF account") from None
            raise
        steerable = {profile.token: profile.PTZConfiguration for profile in profiles if profile.PTZConfiguration}
        token = self._wanted or next(iter(steerable), None)
        if token not in steerable:
            cure = (
                f"set profile= to one of {', '.join(map(repr, steerable))}" if steerable else "add one in its settings"
            )
            raise Unusable(f"has no such profile with PTZ: {cure}")
        self._profile = {"ProfileToken": token}
        self.goes_to = bool(steerable[token].DefaultAbsolutePantTiltPositionSpace)  # as the standard spells it
        self._ptz = await self._camera.create_ptz_service()
        give_back()  # the 6 MB in which the WSDL files were parsed

    async def go(self, position: Triple, speed: Triple) -> None:
        vectors = {"Position": self._vector(position, POSITION_SPACES), "Speed": self._vector(speed, {})}
        await self._ptz.AbsoluteMove(self._profile | vectors)

    async def drive(self, velocity: Triple) -> None:
        move = {"Velocity": self._vector(velocity, VELOCITY_SPACES), "Timeout": _MOVE_TIMEOUT}
        await self._ptz.ContinuousMove(self._profile | move)

    async def stop(self) -> None:
        await self._ptz.Stop(self._profile | dict.fromkeys(self._parts, True))

    async def position(self) -> dict[Motor, float]:
        """As much of it as the camera gives. MoveStatus is never read: too many cameras leave it at MOVING."""
        status, found = await self._ptz.GetStatus(self._profile), {}
        for motor, (part, axis) in FIELDS.items():
            vector = getattr(getattr(status, "Position", None), part, None)
            if vector is not None and vector.space in (None, POSITION_SPACES[part]):
                found[motor] = vector[axis]
        return {motor: value for motor, value in found.items() if value is not None and math.isfinite(value)}

    async def close(self) -> None:
        await self._camera.close()
        await self._camera.web.close()

    def _vector(self, values: Triple, spaces: dict[str, str]) -> dict[str, Any]:
        pan, tilt, zoom = (round(value, 6) for value in values)
        parts = {"PanTilt": {"x": pan, "y": tilt}, "Zoom": {"x": zoom}}
        return {part: {**parts[part], "space": spaces.get(part)} for part in self._parts}


def refuses_login(error: Exception) -> bool:
    said = f"{error} {[str(code) for code in getattr(error, 'subcodes', None) or ()]}".lower().replace(" ", "")
    return getattr(error, "status_code", 0) == 401 or "notauthorized" in said


def refusal(error: Exception) -> str:
    """The camera's code for a request that it understood and would not carry out. Its prose could echo anything."""
    codes = getattr(error, "subcodes", None) if isinstance(error, Fault) and not refuses_login(error) else None
    return re.sub(r"(?a)\W", "", codes[-1].localname)[:_LONGEST_CODE] if codes else ""
