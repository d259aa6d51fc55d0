"""The study's four classical methods: stems without stop words, TF-IDF, and its grids."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
from Sastrawi.Stemmer.StemmerFactory import StemmerFactory
from Sastrawi.StopWordRemover.StopWordRemoverFactory import StopWordRemoverFactory
from scipy.sparse import csr_matrix
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.svm import SVC

from denyut.errors import InputError
from denyut_classifier.answers import Floats
from denyut_classifier.study.protocol import Method, Strings

Guesses = Iterator[tuple[str, Strings]]
Grid = Callable[[csr_matrix, Strings, csr_matrix], Guesses]

_COSTS = (1, 10, 100, 1000)
_GAMMAS = (0.1, 0.01, 0.001, 0.0001)
_TREES = (340, 380, 400, 425, 1000, 2000)
_ALPHAS = (1e-10, 0.0001, 0.001, 0.01, 0.1, 0.5, 1.0, 2.0, 10.0)

_STOP_WORDS = frozenset(StopWordRemoverFactory().get_stop_words())
_stem = cache(StemmerFactory().create_stemmer().stem)


@lru_cache(maxsize=10_000)
def _stems(text: str) -> list[str]:
    return [stem for word in text.split() if word not in _STOP_WORDS and (stem := _stem(word))]


def _on_tfidf(grid: Grid, texts: Strings, labels: Strings, others: Strings) -> Guesses:
    if not any(map(_stems, texts)):
        raise InputError("the rows have no words but stop words")
    vectorizer = TfidfVectorizer(analyzer=_stems)
    return grid(vectorizer.fit_transform(texts), labels, vectorizer.transform(others))


def _svm(training: csr_matrix, labels: Strings, others: csr_matrix) -> Guesses:
    """Every kernel is a function of the rows' dot products, so those are worked out only once."""
    squares = [np.asarray(rows.power(2).sum(axis=1)) for rows in (training, others)]
    dots = [(rows @ training.T).toarray() for rows in (training, others)]
    variance = training.power(2).mean() - training.mean() ** 2
    gammas = {str(gamma): gamma for gamma in _GAMMAS}
    gammas |= {"scale": 1 / (training.shape[1] * variance or 1), "auto": 1 / training.shape[1]}

    def matrix(kernel: str, gamma: float, part: int) -> Floats:
        values: Floats = dots[part]
        if kernel == "rbf":
            values = np.exp(-gamma * (squares[part] + squares[0].T - 2 * values))
        elif kernel != "linear":
            values = (gamma * values) ** 3 if kernel == "poly" else np.tanh(gamma * values)
        return values

    for kernel, gamma in [("linear", "auto"), *product(("rbf", "poly", "sigmoid"), gammas)]:
        known, unknown = (matrix(kernel, gammas[gamma], part) for part in (0, 1))
        for cost in _COSTS:
            setting = f"{kernel}, C {cost}" + ("" if kernel == "linear" else f", gamma {gamma}")
            yield setting, SVC(C=cost, kernel="precomputed").fit(known, labels).predict(unknown)


def _random_forest(training: csr_matrix, labels: Strings, others: csr_matrix) -> Guesses:
    for features in ("log2", "sqrt"):
        # Each forest is the last one with more trees.
        forest = RandomForestClassifier(
            max_features=features, warm_start=True, n_jobs=-1, random_state=0
        )
        for trees in _TREES:
            forest.set_params(n_estimators=trees).fit(training, labels)
            yield f"{trees} trees, {features}", forest.predict(others)


def _naive_bayes(kind: Any, training: csr_matrix, labels: Strings, others: csr_matrix) -> Guesses:
    for alpha in _ALPHAS:
        yield f"alpha {alpha}", kind(alpha=alpha).fit(training, labels).predict(others)


METHODS: dict[str, Method] = {
    "svm": partial(_on_tfidf, _svm),
    "random-forest": partial(_on_tfidf, _random_forest),
    "bernoulli-nb": partial(_on_tfidf, partial(_naive_bayes, BernoulliNB)),
    "multinomial-nb": partial(_on_tfidf, partial(_naive_bayes, MultinomialNB)),
}
