"""What the detector learns from its labels, and from its teacher."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.detector.network import Cells

# Task-aligned assignment (Feng et al., ICCV 2021). The reach around a centre, in strides, is YOLOX's.
CELLS_A_PERSON, SCORE_POWER, OVERLAP_POWER = 9, 0.5, 6
REACH = 2.5
BOX_WEIGHT = 2.5


def overlap(a: Tensor, b: Tensor, *, generalised: bool = False) -> Tensor:
    """Intersection over union of corner boxes, broadcast; or GIoU (Rezatofighi et al., CVPR 2019)."""
    (ax1, ay1, ax2, ay2), (bx1, by1, bx2, by2) = a.unbind(-1), b.unbind(-1)
    shared = (ax2.minimum(bx2) - ax1.maximum(bx1)).relu() * (ay2.minimum(by2) - ay1.maximum(by1)).relu()
    union = (ax2 - ax1) * (ay2 - ay1) + (bx2 - bx1) * (by2 - by1) - shared + 1e-6
    if not generalised:
        return shared / union
    hull = (ax2.maximum(bx2) - ax1.minimum(bx1)) * (ay2.maximum(by2) - ay1.minimum(by1)) + 1e-6
    return shared / union - (hull - union) / hull


@torch.no_grad()
def assign(cells: Cells, labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For each cell: the box it should give, the score it should give, and whether it counts at all."""
    boxes, scored = labels[:, :, None, :4], labels[:, :, None, 4] > 0
    distances = (cells.centres - (boxes[..., :2] + boxes[..., 2:]) / 2).abs()
    halves = (boxes[..., 2:] - boxes[..., :2]) / 2
    inside = (distances < halves.clamp(min=5)).all(-1) & (halves[..., 1] > 0)
    eligible = inside & scored & (distances < REACH * cells.strides).all(-1)
    overlaps = overlap(boxes, cells.boxes[:, None])
    fit = (cells.logits.sigmoid()[:, None] ** SCORE_POWER * overlaps**OVERLAP_POWER + 1e-20) * eligible
    chosen = eligible & (fit >= fit.topk(CELLS_A_PERSON).values[..., -1:])
    owner = (overlaps * chosen).argmax(1, keepdim=True)
    chosen &= owner == torch.arange(labels.shape[1], device=labels.device)[:, None]
    fit = fit * chosen
    scores = (fit / (fit.amax(2, keepdim=True) + 1e-30) * (overlaps * chosen).amax(2, keepdim=True)).amax(1)
    counts = chosen.any(1) | ~(inside & ~scored).any(1)
    return labels[..., :4].gather(1, owner.mT.expand(-1, -1, 4)), scores, counts


def detection_losses(cells: Cells, boxes: Tensor, scores: Tensor, counts: Tensor | float = 1.0) -> list[Tensor]:
    """Quality focal loss (Li et al., NeurIPS 2020) and GIoU loss, against a box and a score for every cell."""
    total = scores.sum().clamp(min=1)
    entropy = functional.binary_cross_entropy_with_logits(cells.logits, scores, reduction="none")
    focal = entropy * (cells.logits.sigmoid() - scores).square() * counts
    misfit = (1 - overlap(cells.boxes, boxes, generalised=True)) * scores
    return [2 * focal.sum() / total, BOX_WEIGHT * misfit.sum() / total]


def teacher_losses(cells: Cells, taught: Cells) -> list[Tensor]:
    """The divergence from the teacher's scores, and the misfit to its boxes where it sees someone."""
    scores = taught.logits.sigmoid()
    entropy = functional.binary_cross_entropy_with_logits
    divergence = entropy(cells.logits, scores, reduction="sum") - entropy(taught.logits, scores, reduction="sum")
    weights = scores.square()
    misfit = (1 - overlap(cells.boxes, taught.boxes, generalised=True)) * weights
    return [2 * divergence / scores.sum().clamp(min=1), BOX_WEIGHT * misfit.sum() / weights.sum().clamp(min=1)]


class Imitation(nn.Module):
    """How far the student's features are from predicting the teacher's, each channel standardised."""

    def __init__(self, student_width: int, teacher_width: int) -> None:
        super().__init__()
        self.adapters = nn.ModuleList(nn.Conv2d(student_width, teacher_width, 1) for _ in range(2))

    def forward(self, features: list[Tensor], taught: list[Tensor]) -> Tensor:
        errors = [
            functional.mse_loss(adapter(x), functional.batch_norm(wanted, None, None, training=True))
            for adapter, x, wanted in zip(self.adapters, features, taught, strict=True)
        ]
        return torch.stack(errors).mean()
