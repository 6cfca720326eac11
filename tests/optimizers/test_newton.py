import numpy as np
import pytest

import gd
from gd.objectives.functions import Function
from gd.optimizers import suitable


@pytest.mark.parametrize("safeguarded", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_one_step_on_any_convex_quadratic(seed, safeguarded):
    random = np.random.default_rng(seed)
    size = random.integers(1, 12)
    turn, units = (
        np.linalg.qr(random.normal(size=(size, size)))[0],
        10 ** random.uniform(-2, 2, size),
    )
    hessian = (turn * 10 ** random.uniform(-2, 3, size)) @ turn.T / np.outer(units, units)
    bottom, start = random.normal(size=(2, size)) * units * 10
    run = gd.minimize(
        lambda v: (v - bottom) @ hessian @ (v - bottom) / 2,
        start,
        lambda v: hessian @ (v - bottom),
        gd.Newton(safeguarded=safeguarded),
        steps=1,
    )
    assert run.theta / units == pytest.approx(bottom / units, abs=1e-7)
    assert run.update_at(0).after["curvature"] == pytest.approx(hessian, rel=1e-6)


def test_one_step_to_the_floor_of_a_trough_and_through_a_regression():
    run = gd.minimize(lambda v: (v[0] + v[1] - 2) ** 2, [5, 1, 7], optimizer=gd.Newton(), steps=1)
    assert [run.theta[:2].sum(), run.theta[2]] == pytest.approx([2, 7], abs=1e-8)
    fit = gd.RegressionExperiment(dataset="plane", optimizer="newton").run()
    assert fit.run.path[1] == pytest.approx(fit.objective.optimum)


def test_plain_walks_to_the_saddle_and_safeguarded_to_a_minimum():
    def end(**settings):
        return gd.minimize(
            lambda v: v[0] ** 2 + (v[1] ** 2 - 1) ** 2, [1, 0.2], None, gd.Newton(**settings), 30
        )

    assert end(safeguarded=False).theta == pytest.approx([0, 0], abs=1e-6)
    assert end().theta == pytest.approx([0, 1], abs=1e-6)


@pytest.mark.parametrize("surface", ["rosenbrock", "beale", "himmelblau", "plateau", "rastrigin"])
def test_safeguarded_never_climbs_and_believes_in_a_bowl(surface):
    run = gd.SurfaceExperiment(surface=surface, optimizer="newton", rivals=()).run().run
    assert run.status == "converged" and run.steps < 40
    assert (np.diff(run.losses) <= 1e-12).all()
    assert np.linalg.eigvalsh(run.update_at(0).after["curvature"]).min() > 0


def test_what_cannot_work_is_not_offered():
    def offered(experiment):
        plan = experiment.prepare().run.plan
        return {"muon", "newton"} & set(suitable(plan.objective, plan.start.size))

    assert offered(gd.SurfaceExperiment(rivals=())) == {"newton"}
    assert offered(gd.RegressionExperiment()) == {"newton"}
    assert offered(gd.NetworkExperiment()) == {"muon", "newton"}
    assert offered(gd.NetworkExperiment(dataset="digits")) == {"muon"}
    with pytest.raises(ValueError, match="afford 500 parameters here, and there are 5,000"):
        gd.Newton().require_suits(Function(np.sum), 5000)
