"""Where a session's run is written, and whether it is kept."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from actors.disk_cache import cache_folder
from twin.output.numbering import unused_folder

_LOCK = "in-use"


class Keeping:
    """With `runs` and no `out`, the run is kept there `always`, or if it was commanded.

    Until then it is in a scratch folder, which goes with this object or, if its process is killed, with the next.
    """

    def __init__(self, out: str | Path | None, runs: Path | None, *, always: bool) -> None:
        self.folder, self._runs = None if out is None else Path(out), None if out else runs
        if self._runs and always:
            self.folder, self._runs = unused_folder(self._runs), None
        elif self._runs:
            self.folder = self._new_scratch() / "run"

    def keep(self, commanded: bool) -> Path | None:
        if not (self._runs and self.folder):
            return self.folder
        if not commanded:
            return None
        try:
            self._runs.mkdir(exist_ok=True)
            return Path(shutil.move(self.folder, unused_folder(self._runs)))
        except OSError:
            return self.folder.rename(unused_folder(cache_folder("sessions")))

    def _new_scratch(self) -> Path:
        from filelock import FileLock  # not above: the display imports this module, and does without it

        (cache := cache_folder("sessions")).mkdir(parents=True, exist_ok=True)  # /tmp may be a Pi's memory
        for lock in list(cache.glob(f"*/{_LOCK}")):
            with suppress(OSError), FileLock(lock, timeout=0):  # its `Timeout` is an OSError
                shutil.rmtree(lock.parent)
        self._scratch = tempfile.TemporaryDirectory(dir=cache)
        self._lock = FileLock(Path(self._scratch.name, _LOCK), thread_local=False)
        self._lock.acquire()
        return Path(self._scratch.name)
