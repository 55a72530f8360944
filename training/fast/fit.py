"""Fits the rates of fast mode to the observations, and writes twin/fast/rates.json."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit, ndtr, ndtri
from scipy.stats import norm

from actors.arrays import Floats
from actors.geometry import overlap
from actors.tracking.boxes import CONFIDENT_SCORE
from training.fast.curves import fit_chances, fit_spreads
from twin.fast.luck import LOOK_SIZE
from twin.fast.rates import (
    NORMAL_STEPS,
    QUICK_M,
    RATES_FILE,
    SCORE_LEVELS,
    SLOW_M,
    STANDING_M_S,
    Curve,
    Rates,
    networks_digest,
)
from twin.fast.sketch import CUES

SAMPLES = 100  # of each kind of false box that the file keeps
GREY, LOG_HEIGHT = CUES.index("grey"), CUES.index("log_height")


class People:
    """The columns of `Observer.note`."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows = rows.astype(float)
        self.who, self.time_s, self.feet = rows[:, 0] * 1000 + rows[:, 1], rows[:, 2], rows[:, 3:6]
        self.closer, self.cues, self.errors, self.score = rows[:, 6] > 0, rows[:, 7:-5], rows[:, -5:-1], rows[:, -1]
        self.scored = np.column_stack([self.cues, self.score])

    def __getitem__(self, chosen: np.ndarray) -> "People":
        return People(self.rows[chosen])

    def pairs(self) -> np.ndarray:
        """Every two looks at one person."""
        groups = (np.flatnonzero(self.who == who) for who in np.unique(self.who))
        return np.concatenate([group[np.array(np.triu_indices(len(group), 1))] for group in groups], axis=1)


def persistence(people: People, residuals: Floats) -> list[float]:
    """Splits the correlation between two looks at one person by how far they moved in between."""
    first, second = people.pairs()
    moved_m = np.linalg.norm(people.feet[first] - people.feet[second], axis=1)
    moved_m += STANDING_M_S * np.abs(people.time_s[first] - people.time_s[second])
    products = (residuals[first] * residuals[second]).sum(axis=1)
    squares = (residuals[first] ** 2 + residuals[second] ** 2).sum(axis=1) / 2
    bins = np.digitize(moved_m, np.geomspace(0.01, 10, 16))
    at_m = np.bincount(bins, moved_m) / np.bincount(bins)
    correlations = np.bincount(bins, products) / np.bincount(bins, squares)
    shares = nnls(np.column_stack([at_m * 0 + 1, np.exp(-at_m / SLOW_M), np.exp(-at_m / QUICK_M)]), correlations)[0]
    shares /= max(shares.sum(), 1)
    return [*shares, max(1 - shares.sum(), 0)]


def scores(people: People) -> tuple[Curve, list[float]]:
    reached = people.score[:, None] >= SCORE_LEVELS[:-1]
    held_out = people.who // 1000 % 5 == 0
    trial = expit(fit_chances(people.cues[~held_out], reached[~held_out])(people.cues[held_out]))
    level = SCORE_LEVELS.tolist().index(CONFIDENT_SCORE)
    print("Share found with confidence, in clips left out of the fit:\nheight px  grey  looks  real  rates")
    heights_px, grey = np.exp(people.cues[held_out, LOG_HEIGHT]), people.cues[held_out, GREY]
    for low, high in ((0, 8), (8, 12), (12, 18), (18, 25), (25, 40), (40, 400)):
        for light in (0, 1):
            part = (heights_px >= low) & (heights_px < high) & (grey == light)
            if part.any():
                real, fitted = reached[held_out][part, level].mean(), trial[part, level].mean()
                print(f"{low:3} to {high:3} {light:4} {part.sum():6} {real:5.2f} {fitted:6.2f}")
    curve = fit_chances(people.cues, reached)
    whole = people[~people.closer]
    chances = np.minimum.accumulate(expit(curve(whole.cues)), axis=1)
    draws = [np.interp(score, SCORE_LEVELS, [*row, 0]) for score, row in zip(whole.score, chances, strict=True)]
    hardship = ndtri(np.clip(draws, 1e-4, 1 - 1e-4))
    # Of a miss, only a lower bound is known: it takes the mean of what lies beyond.
    hardship = np.where(whole.score > 0, hardship, norm.pdf(hardship) / norm.sf(hardship))
    return curve, persistence(whole, hardship[:, None])


def boxes(people: People) -> tuple[Curve, list[float], list[float]]:
    found = people[people.score > 0]
    curve = fit_spreads(found.scored, found.errors)
    shape = curve(found.scored)
    residuals = (found.errors - shape[:, :4]) / np.exp(shape[:, 4:])
    tails = np.quantile(residuals, ndtr(NORMAL_STEPS))
    whole = ~found.closer
    return curve, tails.tolist(), persistence(found[whole], np.interp(residuals[whole], tails, NORMAL_STEPS))


def looks(people: People, rows: np.ndarray) -> tuple[Curve, list[float], dict[str, Any]]:
    people, descriptors = people[rows[:, 0].astype(int)], rows[:, 1:].astype(float)
    _, owner, counts = np.unique(people.who, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), descriptors.shape[1]))
    np.add.at(sums, owner, descriptors)
    own = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    others = sums[owner] - descriptors
    often = counts[owner] >= 6
    cosines = (descriptors * others).sum(axis=1)[often] / np.linalg.norm(others[often], axis=1)
    blemish = fit_chances(people.scored[often], 1 - cosines[:, None].clip(0, 1) ** 2, hidden=6)
    shares = persistence(people[often], (descriptors - sums[owner] / counts[owner, None])[often])
    clips, greys = np.unique(people.who) // 1000, np.bincount(owner, people.cues[:, GREY]) > 0
    found = {}
    for light, grey in (("colour", False), ("grey", True)):
        chosen = (counts >= 6) & (greys == grey)
        between = (own[chosen] @ own[chosen].T)[np.triu(clips[chosen, None] == clips[chosen], 1)]
        dimensions = round(((1 - between.mean()) / between.std()) ** 2)
        found[light] = {"alike": between.mean(), "dimensions": min(max(dimensions, 2), LOOK_SIZE)}
    return blemish, shares, found


def changes(rows: Floats) -> tuple[Curve, float]:
    cues, shifts_px, sides_px = rows[:, :-2], rows[:, -2], rows[:, -1]
    curve = fit_chances(np.column_stack([cues, np.log1p(shifts_px)]), sides_px[:, None] > 0, hidden=6)
    heights_px = np.exp(cues[:, LOG_HEIGHT])
    small = (sides_px > 0) & (heights_px < 40)  # for whom the region's size decides on a closer look
    return curve, max(np.median(sides_px[small] - heights_px[small]) / 2, 0)


def ranked(rows: np.ndarray) -> list[list[float]]:
    """Evenly through the scores, which are in the last column, best first."""
    return rows[np.argsort(-rows[:, -1])][((np.arange(SAMPLES) + 0.5) * len(rows) / SAMPLES).astype(int)].tolist()


def strays(rows: Floats, frames: np.ndarray) -> tuple[dict[str, Any], float]:
    found = {}
    for light, grey in (("colour", 0), ("grey", 1)):
        own = rows[rows[:, 1] == grey]
        samples = ranked(np.column_stack([own[:, 4:6] - own[:, 2:4], own[:, 6]]))
        found[light] = {"per_frame": len(own) / (frames[:, 1] == grey).sum(), "samples": samples}
    strong = rows[rows[:, 6] > 0.2].tolist()
    ratios = [
        np.log(a[6] / b[6])
        for index, a in enumerate(strong)
        for b in strong[index + 1 : index + 8]
        if a[0] == b[0] and overlap(a[2:6], b[2:6]) > 0.7
    ]
    return found, np.std(ratios) / np.sqrt(2)


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [rounded(each) for each in value]
    return float(f"{value:.4g}") if isinstance(value, float) else value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("observations", type=Path, help="the output of training.fast.observe")
    seen = dict(np.load(parser.parse_args().observations))
    people = People(seen["people"])
    score, score_shares = scores(people)
    box, tails, box_shares = boxes(people)
    blemish, look_shares, alike = looks(people, seen["looks"])
    change, margin_px = changes(seen["changes"].astype(float))
    stray_boxes, jitter = strays(seen["strays"].astype(float), seen["frames"])
    rates = Rates(
        format=1,
        networks=networks_digest(),
        frames=len(seen["frames"]),
        most_noise=round(float(np.expm1(people.cues[:, CUES.index("log_noise")].max()))),
        score=score,
        box=box,
        tails=tails,
        blemish=blemish,
        persistence={"score": score_shares, "box": box_shares, "look": look_shares},
        change=change,
        change_margin_px=margin_px,
        part_chance=min(len(seen["parts"]) / (people.score[~people.closer] > 0).sum(), 1),
        parts=ranked(seen["parts"]),
        stray_jitter=jitter,
        strays=stray_boxes,
        looks=alike,
    )
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in rounded(rates.model_dump()).items())
    RATES_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
