"""Checks what a run was asked to save."""

from pathlib import Path

from actors.errors import InputError


def is_recorded(out: str | Path | None, video: bool, pictures: bool, record: bool | None, *, usually: bool) -> bool:
    """`usually` decides for a run that has a folder and was not told."""
    if out is None and (video or pictures or record):
        raise InputError(f"a {'video' if video else 'recording'} needs a folder to go in: give `out`")
    require_recorded(pictures, record)
    return out is not None and (usually or pictures if record is None else record)


def require_recorded(pictures: bool, record: bool | None) -> None:
    if pictures and record is False:
        raise InputError("pictures are kept in the recording: leave out --no-record")
