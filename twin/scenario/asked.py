"""The scenario that a run was asked for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from twin.scenario.loading import changed, load
from twin.scenario.scenario import Scenario


def asked_for(
    source: Scenario | str | Path,
    seed: int | None,
    duration: float | str | None,
    changes: Mapping[str, Any] | None = None,
) -> Scenario:
    given = {key: value for key, value in (("seed", seed), ("duration", duration)) if value is not None}
    changes = {**(changes or {}), **given}
    return changed(source, changes) if isinstance(source, Scenario) else load(source, changes)
