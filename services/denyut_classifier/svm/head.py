"""One of the model's questions: its weights, its calibration and its arrays on disk."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from denyut_classifier.answers import Floats

# The share of weights that must be set for a head to be held as a dense matrix.
_DENSE_FROM = 0.11


@dataclass(frozen=True)
class Head:
    """One SVM for each class, and the logistic map from their margins to probabilities."""

    classes: tuple[str, ...]
    steps: csr_array
    """Weights as multiples of `step_size`, a byte each: a row a feature, a column a class."""
    step_size: Floats
    intercept: Floats
    slopes: Floats
    offsets: Floats

    def margins(self, features: csr_array) -> Floats:
        products = features @ self._weights
        margins: Floats = products.toarray() if issparse(products) else products
        return margins * self.step_size + self.intercept

    def logits(self, features: csr_array) -> Floats:
        margins = self.margins(features)
        # Summed class by class, not by a matrix product, whose rounding depends on the batch.
        logits = np.tile(self.offsets, (len(margins), 1))
        for column, slopes in enumerate(self.slopes):
            used = np.flatnonzero(slopes)
            logits[:, column] += (margins[:, used].copy(order="C") * slopes[used]).sum(axis=1)
        return logits

    @cached_property
    def _weights(self) -> csr_array | NDArray[np.float32]:
        """Dense weights are much the faster, and are used wherever they waste little memory."""
        weights = self.steps.astype(np.float32)
        return weights.toarray() if weights.nnz >= _DENSE_FROM * np.prod(weights.shape) else weights

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "classes": np.array(self.classes),
            "steps": self.steps.data.astype(np.int8),
            "columns": self.steps.indices.astype(np.uint8),
            "row_sizes": np.diff(self.steps.indptr).astype(np.uint8),
            "step_size": self.step_size,
            "intercept": self.intercept,
            "slopes": self.slopes,
            "offsets": self.offsets,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        starts = np.concatenate(([0], arrays["row_sizes"])).cumsum(dtype=np.int32)
        steps = csr_array(
            (arrays["steps"], arrays["columns"].astype(np.int32), starts),
            shape=(len(starts) - 1, len(arrays["classes"])),
        )
        steps.check_format()
        numbers = (arrays[name] for name in ("step_size", "intercept", "slopes", "offsets"))
        return cls(tuple(arrays["classes"].tolist()), steps, *numbers)
