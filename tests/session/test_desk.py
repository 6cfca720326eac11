"""What a visitor has brought to a model is within the memory budget's reach."""

import weakref
from pathlib import Path

from gd.ui.session.visitor import Visitor


def test_new_rows_and_a_saved_model_are_dropped_like_her_file():
    me, saved = Visitor(), Path(__file__).parents[1] / "tables" / "files" / "model_version1.json"
    me.desk.bring_rows("new.csv", b"a\n1\n")
    me.desk.open_model("model.json", saved.read_bytes())
    held = [weakref.ref(me.desk.rows), weakref.ref(me.desk.model)]
    assert not me.vacate(with_file=False, is_urgent=True) and all(each() for each in held)
    assert me.vacate(with_file=True, is_urgent=True) and not any(each() for each in held)
    assert me.lost_file == "new.csv and model.json"
