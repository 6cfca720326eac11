"""How good a model is said to be, and what is said against it."""

import re

import numpy as np
import pandas as pd
import pytest

import gd
from gd.experiments import quality


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def customers(random):
    spend = random.normal(50, 10, 2000)
    leaves = random.random(2000) < 0.08 + 0.002 * (50 - spend)
    return pd.DataFrame({"spend": spend, "leaves": np.where(leaves, "Yes", "No")})


def test_numbers_are_judged_on_the_held_out_rows():
    fit = gd.fit(gd.datasets.load("plane"), "y", validation=0.25)
    trained, held_out = (rows for _, rows in fit.predictions().groupby("set"))
    squares = ((held_out["actual"] - held_out["predicted"]) ** 2).mean()
    assert fit.quality == pytest.approx(
        {
            "r2": 1 - squares / held_out["actual"].var(ddof=0),
            "rmse": squares**0.5,
            "baseline_rmse": ((held_out["actual"] - trained["actual"].mean()) ** 2).mean() ** 0.5,
        }
    )
    assert fit.remarks == []


def test_classes_are_judged_on_the_held_out_rows():
    fit = gd.NetworkExperiment(dataset="blobs3", noise=0.8, epochs=10).run()
    trained, held_out = (rows for _, rows in fit.predictions().groupby("set"))
    right = held_out["actual"] == held_out["predicted"]
    found = fit.quality
    assert found["accuracy"] == pytest.approx(right.mean()) == fit.validation_accuracy
    assert found["baseline_accuracy"] == (held_out["actual"] == trained["actual"].mode()[0]).mean()
    assert found["recall"] == pytest.approx(right.groupby(held_out["actual"]).mean().to_dict())


def test_a_fit_to_every_row_is_cross_validated_and_left_as_it_was(random):
    x, y = random.normal(size=(60, 30)), random.normal(size=60)
    fit = gd.fit(x, y)
    before, design, errors = fit.coefficients, np.c_[np.ones(60), x], []
    for trained, tried in quality._folds(fit.problem):
        assert not set(trained) & set(tried)
        errors += [*(y[tried] - design[tried] @ np.linalg.lstsq(design[trained], y[trained])[0])]
    assert len(errors) == 60
    assert fit.quality["rmse"] == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    assert fit.quality["r2"] < 0 < 1 - np.var(y - fit.predict(x)) / y.var() - 0.3
    assert "no better than always answering the mean" in fit.remarks[0]
    assert fit.coefficients == before


def test_a_network_that_learned_its_rows_by_heart_is_found_out(random):
    x, y = random.normal(size=(60, 20)), random.integers(2, size=60)
    fit = gd.fit(x, y, model="mlp", hidden=[16], epochs=60)
    assert fit.accuracy == 1 and fit.quality["accuracy"] < 0.7


def test_a_run_that_stopped_short_is_judged_as_it_stands():
    fit = gd.fit(gd.datasets.load("plane"), "y", optimizer="sgd", lr=1e-2, epochs=1)
    assert fit.quality["r2"] < 0.05
    fit.run.resume(400)
    assert fit.quality["r2"] > 0.8


def test_few_rows_are_judged_on_themselves_and_it_is_said():
    fit = gd.fit({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}, "y")
    assert fit.quality == pytest.approx({"r2": 1, "rmse": 0, "baseline_rmse": 5**0.5}, abs=1e-6)
    assert "that trained it" in fit.assessment.measured_on and not fit.remarks


def test_a_few_held_out_rows_are_better_than_none():
    fit = gd.fit({"x": range(8), "y": [1, 3, 2, 5, 4, 8, 6, 9]}, "y", validation=0.25)
    assert fit.assessment.measured_on == "Measured on the 2 rows held out of training."


def test_always_answering_no_is_no_achievement(customers):
    fit = gd.fit(customers, "leaves")
    assert fit.run.status == "converged"
    assert fit.quality["accuracy"] == fit.quality["baseline_accuracy"] > 0.9
    assert fit.quality["recall"] == {"No": 1, "Yes": 0}
    assert fit.remarks == [
        "The model does no better than always answering 'No', the commonest class.",
        "The model never predicts 'Yes'.",
    ]
    assert fit.remarks[0] in repr(fit)


@pytest.mark.parametrize(("degree", "overfits"), [(1, False), (12, True)])
def test_a_converged_line_that_overfits_is_said_to(degree, overfits):
    wave = gd.RegressionExperiment(dataset="wave", size=20, noise=0.5, validation=0.3)
    fit = wave.changed(degree=degree).run()
    assert fit.run.status == "converged"
    assert any("overfits" in remark for remark in fit.remarks) == overfits
    assert (fit.quality["rmse"] > 10 * fit.quality["baseline_rmse"]) == overfits


def test_a_lower_threshold_finds_more_of_the_rare_class(customers):
    fit = gd.fit(customers, "leaves")
    chances = fit.predict_probabilities(customers)["Yes"]
    assert ((fit.predict(customers, threshold=0.08) == "Yes") == (chances > 0.08)).all()
    assert 0.3 < fit.assessment.figures(0.08)["recall"]["Yes"] < 0.8
    with pytest.raises(ValueError, match="threshold"):
        fit.predict(customers, threshold=8)


def test_coefficients_that_are_not_unique(random):
    celsius, wind = random.normal(15, 8, (2, 40))
    table = pd.DataFrame({"C": celsius, "wind": wind, "F": 1.8 * celsius + 32})
    y = celsius - wind
    assert "not unique: 'C' and 'F' carry the same" in gd.fit(table, y).remarks[0]
    assert "not unique: 'C' and 'F' carry nearly" in gd.fit(table.round(1), y).remarks[0]
    assert "not unique: 11 of them" in gd.fit(random.normal(size=(6, 10)), y[:6]).remarks[-1]
    assert gd.fit(table, y, l2=0.01).remarks == gd.fit(table[["C", "wind"]], y).remarks == []


def test_the_equation_is_short():
    assert gd.RegressionExperiment().run().equation == (
        "body_mass_g = −5781 + 49.69 × flipper_length_mm"
    )
    table = {"x": [1, 2, 3, 4], "kind": list("abba"), "y": [2, 1, 3, 8]}
    assert gd.fit(table, "y").equation == "y = 0 + 2 × x − 3 × [kind=b]"


def test_the_equation_keeps_the_digits_that_its_predictions_need():
    year = np.arange(2000, 2025)
    y = 0.0123457 * (year - 2011.3) ** 2
    equation = gd.fit({"year": year, "y": y}, "y", degree=2).equation
    numbers = re.findall(r"-?[\d.]+", equation.replace("− ", "-").replace("²", ""))
    assert np.polyval([float(n) for n in numbers[::-1]], year) == pytest.approx(
        y, abs=2e-3 * y.max()
    )


def test_coefficients_of_three_classes_are_centred():
    fit = gd.RegressionExperiment(dataset="blobs3", noise=0.8, optimizer="adam").run()
    assert fit.in_own_units(fit.run.theta).sum(axis=0) == pytest.approx([0] * 3, abs=1e-9)


def test_a_line_that_arrived_at_the_edge_of_stability_is_judged_by_its_optimum():
    line = gd.RegressionExperiment(dataset="line20", scaling=False, optimizer="sgd", epochs=10_000)
    at_the_edge, usual = line.changed(lr=0.0138, gtol=1e-5), line.changed(scaling=True)
    assert at_the_edge.run().quality["r2"] == pytest.approx(usual.run().quality["r2"])
