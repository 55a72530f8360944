"""Opens a session on whatever a user names."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from actors.errors import InputError
from twin.control.keeping import Keeping
from twin.plugins import registered

if TYPE_CHECKING:  # so that a display can name this function without loading what it runs
    from twin.control.session import Session
    from twin.scenario.scenario import Scenario

_UNASKED_MB = 200.0  # some hours of one busy node


def is_recording(source: str | Path) -> bool:
    """A built-in name wins over a folder of that name."""
    path = Path(source)
    return path.suffix.lower() == ".mcap" or (path.is_dir() and str(source) not in registered("scenarios"))


def open_session(
    source: "Scenario | str | Path" = "courtyard",
    changes: Mapping[str, Any] | None = None,
    *,
    seed: int | None = None,
    duration: float | str | None = None,
    node: str | None = None,
    devices: Mapping[str, str | None] | None = None,
    simulated: bool = False,
    keys: str | Path | None = None,
    out: str | Path | None = None,
    pictures: bool = False,
    record_mb: float | None = None,
    overwrite: bool = False,
    runs: Path | None = None,
    run: int | None = None,
) -> "Session":
    """A scenario with the options of `ptz-twin run`, or start number `run` of a recording.

    Real devices, of the site or among `devices`, are opened. A run with `out` is always recorded. One without is kept
    in a new folder under `runs`, if that is given, and if it has `pictures` or was given a command.
    """
    if isinstance(source, str | Path) and is_recording(source):
        from twin.control.playback import Playback

        given = {
            "set": changes,
            "duration": duration,
            "out": out,
            "pictures": pictures,
            "record-mb": record_mb,
            "keys": keys,
            **(devices or {}),
        }
        if named := [key for key, value in given.items() if value] + ["seed"] * (seed is not None):
            raise InputError(f"{source} is a recording, which --{named[0]} cannot change: leave that out")
        playback = Playback(Path(source), run)
        playback.named(node)
        return playback
    from twin.control.starting import start_hardware, start_simulation
    from twin.field.fitting import as_flagged
    from twin.recording.recorder import LIMIT_MB
    from twin.scenario.asked import asked_for

    if run is not None:
        raise InputError(f"--run picks a start of a recording, and {source} is none: leave it out")
    scenario, is_live = as_flagged(asked_for(source, seed, duration, changes), node, devices or {}, simulated)
    keeping = Keeping(out, runs, always=pictures)
    limit_mb = record_mb if record_mb is not None else LIMIT_MB if out or pictures else _UNASKED_MB
    saving = {"record": bool(keeping.folder), "pictures": pictures, "record_mb": limit_mb, "overwrite": overwrite}
    if is_live:
        return start_hardware(scenario, node, keys, keeping.folder, keeping.keep, **saving)
    return start_simulation(scenario, keeping.folder, keeping.keep, **saving)
