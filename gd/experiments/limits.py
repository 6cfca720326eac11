"""How much one experiment may ask of the machine."""

from gd.models.linear import LinearModel
from gd.models.network import Network
from gd.models.supervised import Supervised
from gd.optimizers import Newton
from gd.training.plan import Plan

MAX_STEPS = 1_000_000
MAX_STEPS_ON_A_SURFACE = 20_000
MAX_LAYERS, MAX_UNITS = 10, 128
MAX_WORK = 5e11  # steps × the work of one: a few minutes of computing at most
UNIT_COST = 60  # a unit's tanh or exp takes as long as this many weights
MAX_BATCH_VALUES = 5e7  # rows in a batch × units: what one step holds in memory


def step_work(network: Network, batch_rows: int) -> float:
    unit_cost = UNIT_COST * (1 if network.normalisation == "none" else 3)
    return (network.size + unit_cost * sum(network.sizes[1:])) * (batch_rows + 32)


def batch_rows(plan: Plan) -> int:
    return len(plan.objective.full_batch().x) if plan.steps_per_epoch == 1 else plan.batch_size


def step_seconds(plan: Plan, runs: int = 1) -> float:
    """Roughly how long a step of so many runs at once takes on a laptop. It is never timed."""
    seconds = 3e-5
    if isinstance(plan.objective, Supervised):
        network = plan.objective.network
        seconds += 5e-6 * len(network.modules) + 2e-10 * runs * step_work(network, batch_rows(plan))
    if isinstance(plan.optimizer, Newton) and not isinstance(plan.objective, LinearModel):
        return seconds * (2 * plan.start.shape[-1] + 3)  # two gradients for each row of the Hessian
    return seconds * (3 if plan.optimizer.searches else 1)
