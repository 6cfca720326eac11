"""Why a run went as it did, worked out from the run's own numbers."""

from gd.diagnosis.examination import explain, rate_limit
from gd.diagnosis.instruments import LayerHealth, layer_health, sharpness
from gd.diagnosis.origin import Origin
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind

__all__ = [
    "Fix",
    "LayerHealth",
    "Origin",
    "Verdict",
    "VerdictKind",
    "explain",
    "layer_health",
    "rate_limit",
    "sharpness",
]
