import pytest

from actors.errors import InputError
from twin.text_file import read_text


def test_a_video_is_called_no_text_and_not_wrongly_encoded(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"\xff\0\0\x20ftypisom\x80")
    with pytest.raises(InputError, match="is not plain text"):
        read_text(tmp_path / "a.mp4")
