import huggingface_hub
import pytest

from actors.errors import InputError
from actors.vision.model_file import BUILTIN_FOLDER, Graph, find_model


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for the hub: the files of each repository. Any other repository is out of reach."""
    repositories = {}

    def listing(repository, **_):
        if repository not in repositories:
            raise ConnectionError
        return repositories[repository]

    def download(repository, file):
        return str(tmp_path / repository / listing(repository)[listing(repository).index(file)])

    monkeypatch.setattr(huggingface_hub, "list_repo_files", listing)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", listing)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.chdir(tmp_path)
    return repositories


def test_a_repository_with_one_onnx_file_needs_no_file_name(hub, tmp_path):
    hub["acme/people"] = ["README.md", "onnx/model.onnx"]
    assert find_model("acme/people", "") == tmp_path / "acme/people/onnx/model.onnx"


def test_a_repository_with_several_asks_for_one_and_then_gives_it(hub, tmp_path):
    hub["acme/people"] = ["large.onnx", "small.onnx"]
    with pytest.raises(InputError, match=r"such as acme/people/large\.onnx"):
        find_model("acme/people", "")
    assert find_model("acme/people/small.onnx", "") == tmp_path / "acme/people/small.onnx"


def test_a_repository_without_onnx_says_so(hub):
    hub["acme/people"] = ["model.safetensors"]
    with pytest.raises(InputError, match="holds no ONNX file"):
        find_model("acme/people", "")


@pytest.mark.parametrize("name", ["acme/people", "acme/people/small.onnx"])
def test_an_unreachable_hub_says_how_to_supply_the_file(hub, name):
    with pytest.raises(InputError, match=f"{name} .* copy it here and give its path"):
        find_model(name, "")


def test_a_model_fetched_before_still_loads_without_the_hub(hub, tmp_path, monkeypatch):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/small.onnx").touch()
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, file: tmp_path / "cache" / file)
    assert find_model("acme/people", "") == tmp_path / "cache/small.onnx"


@pytest.mark.parametrize("name", ["mine.onnx", "models/mine.onnx", "models/old/mine.onnx", "/no/such/mine.onnx", ""])
def test_a_mistyped_path_is_not_taken_for_a_hub_name(hub, tmp_path, name):
    (tmp_path / "models").mkdir()
    with pytest.raises(InputError, match=f"{name}: no such file"):
        find_model(name, "")


@pytest.mark.parametrize("content", ["", "not a network"])
def test_a_file_that_is_not_onnx_is_refused_by_name_and_in_silence(tmp_path, capfd, content):
    (tmp_path / "notes.txt").write_text(content)
    with pytest.raises(InputError, match=r"notes\.txt is not an ONNX model"):
        Graph(tmp_path / "notes.txt")
    assert capfd.readouterr().err == ""


def test_the_shipped_models_fit_in_eight_megabytes():
    assert 0 < sum(path.stat().st_size for path in BUILTIN_FOLDER.glob("*.onnx")) <= 8_000_000
