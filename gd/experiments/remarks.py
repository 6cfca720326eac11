"""What must be said of a model, however well its training converged."""

import numpy as np

from gd.arrays import Array
from gd.diagnosis.verdict import number
from gd.experiments.problem import Problem
from gd.experiments.quality import Assessment
from gd.tables.messages import listed, quoted

SMALL_GAIN = 0.2  # of the baseline's error
WIDE_GAP = 0.25  # of the baseline's error, between training and unseen rows
TIED, NEARLY_TIED = 1e-12, 1e-3  # the variance left in a mix of standardised columns
MOST_COLUMNS_COMPARED = 1000


def against_baseline(assessment: Assessment, threshold: float = 0.5) -> str:
    own, baseline = assessment.errors(threshold)
    if not np.isfinite(own).all():
        return ""
    gain = (baseline - own) / (baseline.mean() or 1)
    with np.errstate(over="ignore"):
        chance = 2 * gain.std() / np.sqrt(len(gain))
    if gain.mean() > min(chance, SMALL_GAIN):
        return ""
    answer = "the mean"
    if assessment.classes:
        answer = f"{quoted(assessment.classes[assessment.baseline[0]])}, the commonest class"
    doubt = f", beyond what chance gives on {len(gain):,} rows" if gain.mean() > 0 else ""
    return f"The model does no better than always answering {answer}{doubt}."


def overfits(unseen: Assessment, trained: Assessment, threshold: float = 0.5) -> str:
    """For a linear model, whose verdict only says whether it reached its training optimum."""
    (own, baseline), (fitted, _) = unseen.errors(threshold), trained.errors(threshold)
    if not own.mean() > max(3 * fitted.mean(), fitted.mean() + WIDE_GAP * baseline.mean()):
        return ""
    if unseen.classes:
        seen = f"{1 - fitted.mean():.0%} of training rows are right, but {1 - own.mean():.0%} of"
    else:
        errors = [number(np.sqrt(squares.mean())) for squares in (fitted, own)]
        seen = f"its typical error is {errors[0]} on its training rows, but {errors[1]} on"
    return f"The model overfits: {seen} unseen ones. Use fewer terms, more rows or an L2 penalty."


def never_predicted(classes: tuple[object, ...], answers: Array) -> str:
    counts = np.bincount(answers, minlength=len(classes))
    absent = [quoted(label) for label, count in zip(classes, counts, strict=True) if not count]
    return f"The model never predicts {listed(absent)}." if absent else ""


def not_unique(problem: Problem) -> str:
    """For a linear model with no penalty: whether other coefficients would fit just as well."""
    x = problem.training.x
    if x.shape[1] >= len(x):
        return (
            f"The coefficients are not unique: {x.shape[1] + 1:,} of them cannot be told from "
            f"{len(x):,} rows. Use fewer features, or an L2 penalty."
        )
    if not 1 < x.shape[1] <= MOST_COLUMNS_COMPARED:
        return ""
    # Powers of one column are always much alike, so only the columns themselves are compared.
    variances, mixes = np.linalg.eigh(_correlations(x[:, : problem.encoded.width]))
    if variances[0] > NEARLY_TIED:
        return ""
    is_exact = variances[0] <= TIED
    weights = np.linalg.norm(mixes[:, variances <= (TIED if is_exact else NEARLY_TIED)], axis=1)
    tied = [quoted(problem.names[i]) for i in np.flatnonzero(weights > 0.05 * weights.max())]
    if len(tied) == 1:
        return f"The coefficients are not unique: {tied[0]} never varies in the training rows."
    return (
        f"The coefficients are {'' if is_exact else 'in effect '}not unique: {listed(tied)} "
        f"carry {'' if is_exact else 'nearly '}the same information, so their shares can be traded "
        "without harming the predictions. Leave one out, or use an L2 penalty."
    )


def _correlations(x: Array) -> Array:
    mean = x.mean(axis=0)
    products = np.zeros((x.shape[1], x.shape[1]))
    for start in range(0, len(x), 2000):
        centred = x[start : start + 2000] - mean
        products += centred.T @ centred
    spread = np.sqrt(np.diag(products))
    spread[spread == 0] = 1
    return products / spread / spread[:, None]
