"""Fitting the weights of the cues to a full article's basis."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from denyut.messages import BASES
from denyut_classifier.labels import Example
from denyut_classifier.transformer.cues import Cues, cues_of

# Fewer would teach little but which basis is commonest, and the other two models know that.
_LEAST_ARTICLES = 200
_COST = 0.05


def fit_cues(examples: Sequence[Example]) -> Cues:
    rows = [one for one in examples if one.article.text and one.labels.basis]
    bases = [BASES.index(one.labels.basis) for one in rows]
    if len(rows) < _LEAST_ARTICLES or len(set(bases)) < 2:
        return Cues()
    vectorizer = CountVectorizer(analyzer=cues_of, binary=True, min_df=3)
    features = vectorizer.fit_transform(one.article for one in rows)
    fitted = LogisticRegression(C=_COST, fit_intercept=False, max_iter=1000).fit(features, bases)
    weights = np.zeros((features.shape[1], len(BASES)))
    # With two classes, scikit-learn fits the second against the first.
    weights[:, fitted.classes_[-len(fitted.coef_) :]] = fitted.coef_.T.round(3)
    names = vectorizer.get_feature_names_out()
    return Cues(weights=dict(zip(names, weights.tolist(), strict=True)))
