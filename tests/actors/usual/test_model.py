import json
import pickle
import zlib

import pytest

from actors.errors import InputError
from actors.usual.model import Usual


def test_a_saved_view_is_small_and_scores_as_before(stage, walkway, tmp_path):
    path = tmp_path / "view.usual"
    path.write_bytes(walkway.to_bytes())
    frames = list(stage.frames(stage.walkers(), 1.5))
    assert path.stat().st_size < 20_000
    assert stage.watch(Usual.load(path), frames) == stage.watch(walkway, frames)


def _resealed(content, **changes):
    stored = json.loads(content)
    stored["model"] |= changes
    stored["crc32"] = zlib.crc32(json.dumps(stored["model"], separators=(",", ":")).encode())
    return json.dumps(stored).encode()


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda content: b"", "is not a learned view"),
        (lambda content: pickle.dumps({"aspect": 1.5}), "is not a learned view"),
        (lambda content: b'{"format": "other"}', "is not a learned view"),
        (lambda content: content[:-200], "is damaged"),
        (lambda content: content.replace(b'"aspect":1', b'"aspect":2'), "is damaged"),
        (lambda content: _resealed(content, log_pace=[1, 2]), "is damaged"),
        (lambda content: _resealed(content, aspect=float("nan")), "is damaged"),
        (lambda content: b'{"format": "ptz-twin usual", "version": 2}', "newer.*upgrade"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_with_a_cure(walkway, tmp_path, spoil, complaint):
    path = tmp_path / "view.usual"
    path.write_bytes(spoil(walkway.to_bytes()))
    with pytest.raises(InputError, match=rf"view\.usual.*{complaint}.*ptz-twin learn"):
        Usual.load(path)


@pytest.mark.parametrize("name", ["missing.usual", "."])
def test_a_missing_file_or_a_folder_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot read the learned view"):
        Usual.load(tmp_path / name)
