"""The settings of the gateway, and of the orders that it is given."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from actors.link.modules import MODULES
from actors.link.news import Mode
from actors.settings import Mount, Name, Seconds, Settings, listed
from twin.scenario.devices import GatewayDevices
from twin.scenario.radio import Radio


class GatewayOrder(Settings):
    """Given to the gateway `at` a time in the run, for the named `nodes` or for all."""

    at: Seconds = 0
    do: Mode
    duration: Annotated[Seconds, Field(gt=0)] | None = None
    nodes: Annotated[tuple[Name, ...], Field(max_length=1000), BeforeValidator(listed)] = ()

    @model_validator(mode="after")
    def _only_a_snooze_ends(self) -> Self:
        if (self.do == "snooze") != (self.duration is not None):
            raise ValueError('"snooze" needs a `duration`, and "arm" and "disarm" take none')
        return self


class Gateway(Settings):
    """With a `radio` it is one module, and hears one modulation. Without, it is a concentrator, and hears them all."""

    at: Mount = (100, 0, 10)
    radio: Radio | None = None
    devices: GatewayDevices = GatewayDevices()
    orders: Annotated[tuple[GatewayOrder, ...], Field(max_length=10_000)] = ()

    def require_serving(self, radios: Mapping[str, Radio]) -> None:
        """`radios` are the nodes', by name."""
        if unknown := [name for order in self.orders for name in order.nodes if name not in radios]:
            raise ValueError(f'`gateway.orders` names "{unknown[0]}", which is no node: correct it')
        for name, radio in radios.items():
            if self.radio and _language(radio) != _language(self.radio):
                raise ValueError(
                    f'the gateway\'s one module ({_language(self.radio)}) cannot hear node "{name}" '
                    f"({_language(radio)}): give both the same `radio`"
                )
            if self.radio and radio.coding_rate != self.radio.coding_rate:
                raise ValueError(f'the gateway must answer node "{name}" as it speaks: give both one `coding_rate`')


def _language(radio: Radio) -> str:
    """Bare chips and the RN2483 put the same bytes on the air. Every other module frames them in its own way."""
    framing = f"{radio.module} framing" if MODULES[radio.module].framing_bytes else "no framing"
    return f"{radio.region}, {radio.channel_hz} Hz, SF{radio.sf}, {radio.bandwidth_khz} kHz, {framing}"
