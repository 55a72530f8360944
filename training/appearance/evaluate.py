"""Scores any appearance encoder on people that training never sees."""

import argparse

import cv2
import numpy as np

from actors.vision.appearance import load_encoder
from training.appearance.crops import read_crops

HEIGHTS_PX = (128, 32)  # the crops as they are, and as small as a distant walker


def report(model: str) -> str:
    """Each probe has one match in the gallery, so its average precision is the inverse of that match's rank."""
    encoder, lines = load_encoder(model), []
    (probes, probe_people), (gallery, gallery_people) = read_crops("probe"), read_crops("gallery")

    def describe(crops: np.ndarray, height: int) -> np.ndarray:
        size, box = (height // 2, height), np.array([[0, 0, height // 2, height, 1]], np.float32)
        shrunk = np.array([cv2.resize(crop, size, interpolation=cv2.INTER_AREA) for crop in crops])
        return np.vstack([encoder.encode(crop, box) for crop in shrunk])

    for height in HEIGHTS_PX:
        order = np.argsort(-describe(probes, height) @ describe(gallery, height).T)
        ranks = 1 + (gallery_people[order] == probe_people[:, None]).argmax(1)
        scores = f"rank-1 {np.mean(ranks == 1):.1%}, rank-5 {np.mean(ranks <= 5):.1%}, mAP {np.mean(1 / ranks):.1%}"
        lines.append(f"{len(ranks)} people, {height} px tall: {scores}")
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help='"builtin" or an ONNX file')
    print(report(parser.parse_args().model))
