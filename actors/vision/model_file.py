"""Finds an ONNX file by name, path or hub name, and opens it."""

import os
import re
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from actors.errors import InputError
from actors.settings import has_url

BUILTIN = "builtin"
BUILTIN_FOLDER = Path(__file__).parent.parent / "models"
HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(/(?P<file>.+\.onnx))?")
MODEL_SUFFIXES = (".onnx", ".safetensors", ".tflite", ".pt", ".pth", ".pb")


class Graph:
    """An ONNX network with one input, run on the CPU."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        import onnxruntime  # It takes 16 MB, and a gateway reads the same settings but runs no network.

        if threads < 1:
            raise InputError(f"{path}: cannot run on {threads} threads. Ask for 1 or more.")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # failures arrive as exceptions
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # a spinning core drains the battery
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InputError(f"{path} is not an ONNX model that onnxruntime can load. Export it as ONNX.") from error
        inputs = self._session.get_inputs()
        if len(inputs) != 1:
            raise InputError(f"{path} has {len(inputs)} inputs. Export it with the picture as its only input.")
        self.path = path
        self.input_name: str = inputs[0].name
        self.input_type: str = inputs[0].type.removeprefix("tensor(").removesuffix(")")
        self.input_shape = tuple(size if isinstance(size, int) and size > 0 else 0 for size in inputs[0].shape)
        """Zero where the graph takes any size."""
        self.output_names: list[str] = [output.name for output in self._session.get_outputs()]

    def run(self, tensor: NDArray[Any]) -> list[NDArray[Any]]:
        outputs: list[NDArray[Any]] = self._session.run(None, {self.input_name: tensor})
        return outputs

    def probe(self, tensor: NDArray[Any]) -> list[NDArray[Any]]:
        """Runs a trial input, to see what comes out. Nothing does if the graph refuses it."""
        try:
            return self.run(tensor)
        except Exception:
            return []

    def describe(self) -> str:
        shape = " x ".join(str(size or "any") for size in self.input_shape)
        outputs = ", ".join(f"{output.name} {output.shape}" for output in self._session.get_outputs()[:4])
        return f"it takes {shape} {self.input_type} and gives {outputs}"


def find_model(model: str, builtin_file: str = "", usual: str = BUILTIN) -> Path:
    """The file meant by "builtin", a path, "owner/repo" or "owner/repo/file.onnx". What is on disk comes first.

    `usual` is the word for the usual model, which the message about a missing file offers.
    """
    path = BUILTIN_FOLDER / builtin_file if model == BUILTIN else Path(model).expanduser()
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a very long name)
        return path
    name = HUB_NAME.fullmatch(model)
    if name and not name["repository"].endswith(MODEL_SUFFIXES) and not os.path.isdir(path.parts[0]):  # noqa: PTH112
        return _download(model, name["repository"], name["file"])
    raise InputError(
        f'{"a URL" if has_url(model) else path}: no such file. Give "{usual}", the path of an ONNX file, '
        'or a name on huggingface.co such as "owner/repo" or "owner/repo/file.onnx".'
    )


def _download(model: str, repository: str, file: str | None) -> Path:
    import huggingface_hub

    try:
        files = [file] if file else [name for name in _listing(repository) if name.endswith(".onnx")]
        if len(files) == 1:
            return Path(huggingface_hub.hf_hub_download(repository, files[0]))
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
        raise InputError(
            f"{model} is not a file here and could not be fetched from huggingface.co ({type(error).__name__}). "
            "Check the name, or download the ONNX file on another machine, copy it here and give its path."
        ) from error
    if not files:
        raise InputError(f"{model} on huggingface.co holds no ONNX file. Export one and give its path.")
    raise InputError(f"{model} holds {len(files)} ONNX files. Name one, such as {repository}/{files[0]}.")


def _listing(repository: str) -> list[str]:
    """The repository's files: those fetched before if the hub is out of reach, as it is from a node in the field."""
    import huggingface_hub

    try:
        return sorted(huggingface_hub.list_repo_files(repository))
    except Exception:
        folder = Path(huggingface_hub.snapshot_download(repository, allow_patterns="*.onnx", local_files_only=True))
        return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))
