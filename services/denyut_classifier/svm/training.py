"""Fitting the SVM: one linear SVM a class, calibrated on margins that it did not train on."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from denyut.errors import InputError
from denyut_classifier.answers import HEADS, MANY_LABELS, Floats, classes_of, truth_of
from denyut_classifier.labels import Example
from denyut_classifier.svm.features import Document, Vectorizer
from denyut_classifier.svm.head import Head
from denyut_classifier.svm.model import SvmModel

Truth = NDArray[np.bool_]

_FOLDS = 3
_COST = {"kind": 0.2, "sectors": 0.4, "subsectors": 0.4, "timing": 0.2, "basis": 0.4}
# Smaller weights are dropped, which keeps the file small and leaves the scores as they are.
_SMALLEST_WEIGHT = 0.01
_NEVER = -50.0


def train(
    examples: Sequence[Example], now: datetime, progress: Callable[[int, int], None]
) -> SvmModel:
    """`progress` is told how many classes are fitted, and of how many."""
    labels = [example.labels for example in examples]
    documents = [Document(example.article.title, example.article.text) for example in examples]
    vectorizer = Vectorizer.fit(documents)
    if not len(vectorizer.keys):
        raise InputError("no word occurs in more than one row, so there is nothing to learn")
    features = vectorizer.transform(documents)

    classes = classes_of(labels)
    total, done = sum(map(len, classes.values())), 0
    heads = {}
    for name in HEADS:
        truth = truth_of(labels, name, classes[name])
        rows = np.flatnonzero(truth.any(axis=1))
        truth = truth[rows]
        fits = []
        for fit in _fit_classes(features[rows], truth, _COST[name]):
            fits.append(fit)
            progress(done := done + 1, total)
        weights, intercepts, margins = (np.array(part) for part in zip(*fits, strict=True))
        calibrate = _calibrate_many if name in MANY_LABELS else _calibrate_one
        step_size = np.abs(weights).max(axis=1).clip(min=1e-6) / 127
        weights[np.abs(weights) < _SMALLEST_WEIGHT] = 0
        steps = csr_array((weights / step_size[:, None]).round().astype(np.int8).T)
        slopes, offsets = calibrate(margins.T, truth)
        heads[name] = Head(classes[name], steps, step_size, intercepts, slopes, offsets)

    digest = hashlib.blake2b(heads["kind"].steps.data.tobytes(), digest_size=3).hexdigest()
    return SvmModel(f"svm-{now.astimezone(UTC):%Y%m%dT%H%M%S}-{digest}", vectorizer, heads)


def _fit_classes(
    features: csr_array, truth: Truth, cost: float
) -> Iterator[tuple[Floats, float, Floats]]:
    """For each class: its weights, its intercept, and each row's margin when held out."""
    folds = np.random.default_rng(0).permutation(len(truth)) % _FOLDS
    for members in truth.T:
        held_out = np.zeros(len(members))
        for fold in range(_FOLDS):
            weights, intercept = _fit_svm(features[folds != fold], members[folds != fold], cost)
            held_out[folds == fold] = features[folds == fold] @ weights + intercept
        yield *_fit_svm(features, members, cost), held_out


def _fit_svm(features: csr_array, members: Truth, cost: float) -> tuple[Floats, float]:
    if members.all() or not members.any():
        return np.zeros(features.shape[1]), 1.0 if members.any() else -1.0
    # Features that naive Bayes finds telling are scaled up, so the SVM penalises them less.
    inside, outside = (
        np.bincount(features[side].indices, minlength=features.shape[1]) + 1.0
        for side in (members, ~members)
    )
    scale = np.sqrt(np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))) + 0.3)
    scaled = csr_array(
        (features.data * scale[features.indices], features.indices, features.indptr), features.shape
    )
    svm = LinearSVC(C=cost, dual=True, tol=0.05, random_state=0).fit(scaled, members)
    return svm.coef_[0] * scale, float(svm.intercept_[0])


def _calibrate_one(margins: Floats, truth: Truth) -> tuple[Floats, Floats]:
    """Multinomial regression, for a head that gives one label. An unseen class is never given."""
    size = truth.shape[1]
    slopes, offsets = np.zeros((size, size)), np.full(size, _NEVER)
    seen = np.flatnonzero(truth.any(axis=0))
    offsets[seen] = 0
    if len(seen) > 1:
        fitted = LogisticRegression(max_iter=1000).fit(margins, truth.argmax(axis=1))
        # With two classes, scikit-learn fits the second against the first.
        fitted_classes = seen[-len(fitted.coef_) :]
        slopes[fitted_classes], offsets[fitted_classes] = fitted.coef_, fitted.intercept_
    return slopes, offsets


def _calibrate_many(margins: Floats, truth: Truth) -> tuple[Floats, Floats]:
    """One sigmoid for all classes, since the rare ones are too few to fit their own."""
    size = truth.shape[1]
    if truth.all():
        return np.eye(size), np.zeros(size)
    fitted = LogisticRegression().fit(margins.reshape(-1, 1), truth.ravel())
    slope = max(fitted.coef_[0, 0], 1.0)
    return np.eye(size) * slope, np.where(truth.any(axis=0), fitted.intercept_[0], _NEVER)
