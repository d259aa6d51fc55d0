"""Weighing the encoder against the SVM, on rows that neither has seen. This also calibrates."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

from denyut_classifier.answers import Floats
from denyut_classifier.transformer.folder import Blend

# With few rows to go by, the blend stays near an even one.
_PULL_TO_EVEN = 5.0


def fit_blend(
    encoder: Floats, svm: Floats, truth: NDArray[np.bool_], *, many_labels: bool
) -> Blend:
    labelled = truth.any(axis=1)
    encoder, svm, truth = encoder[labelled], svm[labelled], truth[labelled]
    classes = truth.shape[1]
    # Rare sectors have too few rows for an offset each.
    even = np.array([0.5, 0.5, *[0.0] * (1 if many_labels else classes)])

    def blend(numbers: Floats) -> Blend:
        offsets = np.broadcast_to(numbers[2:], classes)
        return Blend(encoder=numbers[0], svm=numbers[1], offsets=tuple(offsets))

    def loss(numbers: Floats) -> float:
        logits = blend(numbers).of(encoder, svm)
        if many_labels:
            fit = log_expit(np.where(truth, logits, -logits)).sum()
        else:
            fit = log_softmax(logits, axis=1)[truth].sum()
        return float(_PULL_TO_EVEN * ((numbers - even) ** 2).sum() - fit)

    # A negative weight could only be noise, and would revive classes that the SVM never saw.
    bounds = [(0.0, None), (0.05, None), *[(None, None)] * (len(even) - 2)]
    return blend(minimize(loss, even, bounds=bounds).x.round(4))
