"""What a radio's URL says: the module, the port and the options."""

from typing import Annotated, TypeVar

from pydantic import Field, ValidationError

from actors.errors import InputError
from actors.link.modules import ModuleName
from actors.settings import Seconds, Settings
from hardware.address import options, parse, serial_path
from hardware.radios.pins import PinName
from twin.scenario.mistakes import explain
from twin.scenario.radio import Radio

_SCHEMES: dict[str, tuple[ModuleName, ...]] = {
    "rylr": ("rylr998", "rylr896"),
    "e32": ("e32",),
    "e22": ("e22",),
    "rn2483": ("rn2483",),
}


class Options(Settings):
    """`timeout` is how long an answer may take, and `check` how often an idle module is looked at."""

    timeout: Annotated[Seconds, Field(ge=0.02, le=60)] = 1.0
    check: Annotated[Seconds, Field(ge=0.1)] = 60.0


class TextOptions(Options):
    """Of the modules that take commands in words. Unset, `baud` is the factory's."""

    baud: int | None = Field(None, ge=300, le=115_200)
    reset: PinName | None = None


_Options = TypeVar("_Options", bound=Options)


def scheme_of(module: ModuleName) -> str:
    return next(scheme for scheme, modules in _SCHEMES.items() if module in modules)


def module_for(url: str, settings: Radio) -> ModuleName:
    """`rylr://` is an RYLR998, unless `radio.module` says RYLR896."""
    if not (modules := _SCHEMES.get(parse(url).scheme)):
        raise InputError(f"a radio's URL starts with one of {', '.join(_SCHEMES)}: write, say, rylr:///dev/ttyUSB0")
    return settings.module if settings.module in modules else modules[0]


def settings_for(url: str, settings: Radio) -> Radio:
    """With the module that the URL names. Build the link from these, or it will count another module's airtime."""
    module, address = module_for(url, settings), parse(url)
    if address.host:  # an emulator's has no place at all
        serial_path(address)
    try:
        return Radio.model_validate({**settings.model_dump(exclude_unset=True), "module": module})
    except ValidationError as error:
        raise InputError(f"`radio` does not suit the {module}: {explain(error, Radio)}") from None


def options_for(model: type[_Options], url: str, settings: Radio) -> _Options:
    if (module := module_for(url, settings)) != settings.module:
        raise InputError(f"airtime is counted for an {settings.module}, not this {module}: set `radio.module`")
    address = parse(url)
    return options(model, address.query, serial_path(address))
