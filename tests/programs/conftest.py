import contextlib
import io
import json
import re
import runpy

import pytest


def _printed(work, folder):
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as out:
        work()
    return out.getvalue()


@pytest.fixture
def run_script():
    """Runs a script in its folder, and gives what it printed."""
    return lambda path: _printed(
        lambda: runpy.run_path(str(path), run_name="__main__"), path.parent
    )


@pytest.fixture
def cells():
    def code_cells(folder):
        book = json.loads((folder / "exercise.ipynb").read_text(encoding="utf-8"))
        return ["".join(cell["source"]) for cell in book["cells"] if cell["cell_type"] == "code"]

    return code_cells


@pytest.fixture
def filled_in(cells):
    """The notebook's cells, with each blank copied from the script, as a student might."""

    def fill(folder):
        script, filled = (folder / "train_numpy.py").read_text(encoding="utf-8"), []
        for cell in cells(folder):
            lines = cell.split("\n")
            if " = ...  #" in cell:
                answers = script[script.index(lines[0]) :].split("\n")
                lines = [
                    answer if re.search(r" = \.\.\.  #", line) else line
                    for line, answer in zip(lines, answers, strict=False)
                ]
            filled.append("\n".join(lines))
        return filled

    return fill


@pytest.fixture
def run_cells():
    def run(sources, folder):
        names = {}
        return _printed(lambda: [exec(source, names) for source in sources], folder)

    return run
