"""How much one experiment may ask of the machine."""

from gd.models.network import Network

MAX_STEPS = 1_000_000
MAX_STEPS_ON_A_SURFACE = 20_000
MAX_LAYERS, MAX_UNITS = 10, 128
MAX_WORK = 5e11  # steps × the work of one: a few minutes of computing at most
UNIT_COST = 60  # a unit's tanh or exp takes as long as this many weights
MAX_BATCH_VALUES = 5e7  # rows in a batch × units: what one step holds in memory


def step_work(network: Network, batch_rows: int) -> float:
    return (network.size + UNIT_COST * sum(network.sizes[1:])) * (batch_rows + 32)
