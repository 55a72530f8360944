"""`learn`: what is usual in one fixed view, from ordinary footage."""

import math
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from actors.errors import InputError
from actors.settings import has_url
from actors.usual.learning import Learner
from twin.assembly.seeing import detector_of
from twin.output.folder import staged_file
from twin.runtime.station import Progress
from twin.scenario.loading import changed
from twin.scenario.node import Node
from twin.watching.sources import open_footage


def learn(
    videos: Sequence[str | Path],
    out: str | Path,
    *,
    changes: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    note: Callable[[str], object] = warnings.warn,
) -> int:
    """Each of `videos` is a file or folder, or a stretch of one in frames, as in "yard.mp4@1-900".

    Returns how many frames were learned from. `note` hears what was assumed of a file, or is wrong with it.
    """
    node = changed(Node(), changes or {})
    stretches = [(open_footage(path, node.camera.fps), path, a, b) for path, a, b in map(_stretch, videos)]
    total = sum(max(min(last, footage.length or math.inf) - first + 1, 0) for footage, _, first, last in stretches)
    detector, learner, done = detector_of(node), Learner(), 0
    with staged_file(Path(out), overwrite=overwrite, inputs=[path for _, path, _, _ in stretches]) as place:
        for footage, path, first, last in stretches:
            before = done
            for picture in footage.pictures(1, first):
                if picture.number > last:
                    break
                try:
                    learner.add(picture.image, picture.time_s, detector.detect(picture.image))
                except InputError as error:
                    raise InputError(f"{path}: {error}") from None
                done += 1
                if progress:
                    progress(done, total if total < math.inf else None)
            for remark in footage.notes:
                note(remark)
            if done == before:
                raise InputError(f"{path} ends before frame {first}: give a stretch within it")
            learner.cut()
        place.write_bytes(learner.finish().to_bytes())
    return done


def _stretch(video: str | Path) -> tuple[Path, int, float]:
    if has_url(str(video)):
        raise InputError("`learn` takes recordings, not a live camera: save some of its footage, and give that file")
    file, _, frames = str(video).rpartition("@")
    match = re.fullmatch(r"(\d+)-(\d*)", frames)
    if not file or Path(video).exists() or not (match or Path(file).exists()):
        return Path(video), 1, math.inf
    if not match or not 1 <= (first := int(match[1])) <= (last := float(match[2] or math.inf)):
        raise InputError(f"{video}: a stretch is FIRST-LAST in frames, which count from 1, as in yard.mp4@1-900")
    return Path(file), first, last
