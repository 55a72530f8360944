"""Where training finds its data sets and its pretrained weights."""

import os
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor


def data_set(name: str) -> Path:
    """The folder of one data set, under $PTZ_TWIN_DATA/data."""
    folder = Path(os.environ.get("PTZ_TWIN_DATA", "")) / "data" / name
    if not folder.is_dir():
        raise SystemExit(f"{folder} is not a folder: set PTZ_TWIN_DATA to the folder that holds data/{name}")
    return folder


def pretrained(repository: str, prefix: str = "") -> dict[str, Tensor]:
    """The weights of a model on huggingface.co whose names begin with `prefix`, without it."""
    weights = load_file(hf_hub_download(repository, "model.safetensors"))
    return {name.removeprefix(prefix): value.float() for name, value in weights.items() if name.startswith(prefix)}
