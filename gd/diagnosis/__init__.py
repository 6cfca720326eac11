"""Why a run went as it did, from its own numbers and from trying it again with changes."""

from gd.diagnosis.examination import diagnose, rate_limit
from gd.diagnosis.inquiry import explain
from gd.diagnosis.instruments import LayerHealth, layer_health, sharpness
from gd.diagnosis.origin import Origin
from gd.diagnosis.validation import best_step, kept
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind

__all__ = [
    "Fix",
    "LayerHealth",
    "Origin",
    "Verdict",
    "VerdictKind",
    "best_step",
    "diagnose",
    "explain",
    "kept",
    "layer_health",
    "rate_limit",
    "sharpness",
]
