"""Fits and applies linear rankers, which are stored as plain numbers."""

from typing import Any

import numpy as np


def fit_linear(features: np.ndarray, labels: np.ndarray, *, logistic: bool) -> dict[str, Any]:
    """Fits a least-squares or a logistic regression, and returns its `weights` and `intercept`."""
    if logistic:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(max_iter=1000).fit(features, labels)
        weights = np.append(model.coef_[0], model.intercept_)
    else:
        weights = np.linalg.lstsq(np.column_stack([features, np.ones(len(labels))]), labels)[0]
    # Rounded, so that a processor's last bit doesn't make a new ranker.
    weights = weights.round(8) + 0.0
    return {"weights": weights[:-1].tolist(), "intercept": weights[-1]}


def linear_scores(model: dict[str, Any], features: np.ndarray) -> np.ndarray:
    """Scores each row of features with a model that `fit_linear` returned."""
    weights = np.array(model["weights"])
    return np.asarray(features.reshape(-1, len(weights)) @ weights + model["intercept"]).round(12)
