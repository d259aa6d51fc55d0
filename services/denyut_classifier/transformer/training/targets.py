"""What the network should say of each example, and the loss when it does not."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from denyut.messages import KINDS, MOVING
from denyut_classifier.answers import HEADS, MANY_LABELS, Classes, truth_of
from denyut_classifier.labels import Example

_HEAD_WEIGHTS = {"kind": 1.0, "sectors": 0.5, "subsectors": 0.25, "timing": 0.25, "basis": 0.4}
# Only a moving article's sector is ever counted.
_STILL_SECTOR_WEIGHT = 0.6
_EXTRA_LABEL_WEIGHT = 0.2


class Targets:
    def __init__(self, examples: Sequence[Example], classes: Classes) -> None:
        labels = [example.labels for example in examples]
        self._truth = {
            head: torch.tensor(truth_of(labels, head, classes[head])).float() for head in HEADS
        }
        for row, example in enumerate(examples):
            if example.teacher_scores:
                scores = [example.teacher_scores[kind] for kind in KINDS]
                self._truth["kind"][row] = torch.tensor(scores)
        self._sizes = [len(classes[head]) for head in HEADS]
        self._is_moving = torch.tensor([one.kind in MOVING for one in labels])

    def loss(self, logits: Tensor, rows: list[int]) -> Tensor:
        total = torch.zeros(len(rows))
        for head, part in zip(HEADS, torch.split(logits, self._sizes, dim=1), strict=True):
            truth = self._truth[head][rows]
            labelled = truth.sum(dim=1)
            loss = -(truth * part.log_softmax(dim=1)).sum(dim=1) / labelled.clamp(min=1)
            if head in MANY_LABELS:
                # Softmax ranks the classes. This sets their level, so that a second can be chosen.
                each = binary_cross_entropy_with_logits(part, truth, reduction="none").sum(dim=1)
                loss = loss + _EXTRA_LABEL_WEIGHT * each * (labelled > 0)
                loss = torch.where(self._is_moving[rows], loss, _STILL_SECTOR_WEIGHT * loss)
            total = total + _HEAD_WEIGHTS[head] * loss
        return total.sum()

    def starting_logits(self) -> Tensor:
        """Each class's share of the labels, so that training need not begin by learning those."""
        counts = (self._truth[head].sum(dim=0) + 0.1 for head in HEADS)
        return torch.cat([(count / count.sum()).log() for count in counts])
