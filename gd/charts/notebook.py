"""Charts for a notebook. Only this module and `gd.ui` load Altair."""

import altair as alt
import numpy as np
import pandas as pd

from gd.training.plan import frame_steps


def loss_chart(history: pd.DataFrame) -> alt.Chart:
    shown = history.iloc[frame_steps(len(history) - 1, 2000)]
    scale = alt.Scale(type="log" if np.all(shown["loss"] > 0) else "linear")
    return (
        alt.Chart(shown)
        .mark_line()
        .encode(x="step:Q", y=alt.Y("loss:Q", scale=scale), tooltip=["step", "loss"])
    )
