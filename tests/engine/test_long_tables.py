"""Regressions on long tables: the plain model's answers, in few passes and little memory."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import gd
from gd.models import long_linear
from gd.models.linear import LinearModel
from gd.models.long_linear import LongLinearModel
from gd.models.long_tables import MANY_ROWS
from gd.models.losses import CrossEntropy
from gd.models.network import Network
from gd.objectives.objective import Batch
from gd.optimizers.whitened import WhitenedLBFGS
from gd.training.plan import Plan, Stop


def rows(classes, features=4, closeness=0.01):
    """Features that are nearly copies of each other, and a target that needs their differences."""
    random = np.random.default_rng(classes)
    own = random.normal(size=(MANY_ROWS, features))
    x = random.normal(5, 1, (MANY_ROWS, 1)) + closeness * own
    scores = own @ random.normal(0, features**-0.5, (features, classes or 1))
    scores += random.gumbel(size=scores.shape)
    return x, scores.argmax(1) if classes else scores[:, 0]


def fit_of(x, y, **settings):
    table = pd.DataFrame(x).add_prefix("x")
    model = "linear" if y.dtype.kind == "f" else "logistic"
    return gd.fit(table.assign(y=y), "y", list(table), model, **settings)


def plain(model):
    return LinearModel(model.network, model.criterion, model.data, l2=model.l2)


@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize("size", [0.1, 1000])
def test_a_pass_gives_the_plain_loss_and_gradient(outputs, size):
    x, labels = rows(max(outputs, 2))
    y = np.eye(3)[labels] if outputs > 1 else labels[:, None].astype(float)
    model = LongLinearModel(Network([4, outputs]), CrossEntropy(), Batch(x, y), l2=0.3)
    theta = np.random.default_rng(0).normal(0, size, model.network.size)
    assert model.loss(theta) == pytest.approx(plain(model).loss(theta), rel=1e-12)
    assert model.gradient(theta) == pytest.approx(plain(model).gradient(theta), rel=1e-10)


@pytest.mark.parametrize("closeness", [1, 1e-2, 1e-5])
@pytest.mark.parametrize("noise", [1, 1e-7])
def test_a_line_is_the_least_squares_one(closeness, noise):
    x, y = rows(0, closeness=closeness)
    y = x @ [1, 2, 3, 4] + noise * y
    centred = x - x.mean(0), y - y.mean()
    slopes, left = np.linalg.lstsq(*centred)[:2]
    fit = fit_of(x, y)
    assert fit.run.status == "converged"
    assert list(fit.coefficients.values()) == pytest.approx(slopes, rel=1e-6)
    assert fit.run.losses[-1] == pytest.approx(left[0] / len(x) / 2, rel=1e-6, abs=0)


@pytest.mark.parametrize(("classes", "most_passes"), [(2, 15), (4, 18)])
@pytest.mark.parametrize("l2", [0, 0.01])
def test_classes_descend_to_newtons_answer_in_few_passes(classes, most_passes, l2, monkeypatch):
    passes, one_pass = [], long_linear.cross_entropy_pass
    monkeypatch.setattr(
        long_linear, "cross_entropy_pass", lambda *given: passes.append(1) or one_pass(*given)
    )
    fit = fit_of(*rows(classes), l2=l2)
    assert fit.run.status == "converged" and 0 < len(passes) <= most_passes
    assert fit.experiment.optimizer == "lbfgs"
    assert np.diff(fit.run.losses).max() < 1e-14
    assert fit.run.theta == pytest.approx(plain(fit.objective).optimum, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_copied_feature_and_a_rare_one_do_not_keep_it_from_arriving(classes):
    x, y = rows(classes, closeness=1)
    rare = np.zeros(len(x))
    rare[1:13] = 1
    fit = fit_of(np.c_[x, 2 * x[:, 0], rare], y)
    assert fit.run.status == "converged"
    assert np.abs(plain(fit.objective).gradient(fit.run.theta)).max() < 1e-9


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("share", [0.001, 0.2])
def test_a_category_with_one_outcome_has_no_minimum(classes, share):
    x, y = rows(classes, closeness=1)
    flag = (y == 1) & (np.random.default_rng(0).random(len(y)) < share)
    assert fit_of(np.c_[x, flag], y, epochs=150).run.status != "converged"


@pytest.mark.parametrize("plateau", [False, True])
def test_many_clear_classes_are_judged_without_a_hessian(plateau):
    random = np.random.default_rng(0)
    x = random.normal(size=(MANY_ROWS, 30))
    y = (x @ random.normal(size=(30, 9)) + random.gumbel(size=(MANY_ROWS, 9))).argmax(1)
    if plateau:
        x[:, -1] = (y < 2) & (random.random(len(y)) < 0.05)
    fit = fit_of(x, y, epochs=150)
    assert fit.objective.hessian(fit.run.theta) is None
    assert (fit.run.status == "converged") != plateau


def test_separable_classes_have_no_minimum():
    x, _ = rows(2, closeness=1)
    fit = fit_of(x, (x[:, 0] > x[:, 1]).astype(int), epochs=150)
    assert fit.run.status != "converged" and fit.accuracy == 1


@pytest.mark.parametrize("batch_size", [0, 500])
def test_training_makes_no_copy_of_the_rows(batch_size):
    x, y = rows(2, features=100, closeness=1)
    x = np.asfortranarray((x - x.mean(0)) / x.std(0))
    model = LongLinearModel(Network([100, 1]), CrossEntropy(), Batch(x, y[:, None] * 1.0))
    optimizer = gd.SGD(0.01) if batch_size else WhitenedLBFGS()
    plan = Plan(model, np.zeros(101), optimizer, 50, None, Stop(at_minimum=True), batch_size)
    tracemalloc.start()
    try:
        model.hessian(gd.Run(plan).finish().theta)
        assert tracemalloc.get_traced_memory()[1] < 0.6 * x.nbytes
    finally:
        tracemalloc.stop()


def test_softmaxs_exact_and_found_coefficients_agree():
    fit = gd.RegressionExperiment(dataset="species", features=["bill_length_mm"]).run()
    exact = fit.objective.optimum
    assert exact[fit.objective.places].sum(axis=0) == pytest.approx([0, 0], abs=1e-12)
    assert fit.in_own_units(fit.run.theta) == pytest.approx(fit.in_own_units(exact), rel=1e-5)
