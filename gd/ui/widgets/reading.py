"""The visitor's table as it was read, and the controls that overrule any of it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gd.experiments import Fit, exports
from gd.experiments.data import DataExperiment
from gd.tables import Reading, ReadingOptions
from gd.tables.header import unique_names
from gd.tables.limits import MAX_ROWS
from gd.tables.messages import counted, quoted
from gd.tables.separators import SEPARATORS
from gd.tables.spans import spell, unspell
from gd.ui.session.events import Complain
from gd.ui.session.uploads import OwnFile
from gd.ui.widgets import show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import named_by
from gd.ui.widgets.lab import Panel

FIRST_ROWS, LAST_ROWS, MOST_LINES_SHOWN, MOST_COLUMNS_SHOWN = 5, 4, 500, 100
FIELD, ROW, HEADING = 210, 28, 38  # pixels
# Once these change, a column's position no longer means what it did.
RESHAPING = {"separator", "block"}

Overrule = Callable[..., None]


def reading_view(lab: Panel, file: OwnFile, fit: Fit[Any] | None = None) -> None:
    overrule = _overruler(lab, file)
    with st.container(horizontal=True):
        _file_controls(file, overrule)
    if reading := file.reading:
        grid(_ends(reading), "The table's first and last rows", most_rows=12)
        _left_out(reading, fit)
    elif file.start:
        st.caption("The file begins:")
        st.code("\n".join(file.start), language=None, line_numbers=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _line_controls(lab, file, overrule)
        if reading:
            _type_controls(file, overrule)
        if file.options:
            st.button(
                "Undo my choices",
                on_click=lab.visitor.read,
                args=[lab.kind.page, file.name, file.data, {}],
                help="Read the file as it was read at first.",
            )
    if reading:
        notes = [*reading.notes, *(fit.table_notes if fit else ())]
        st.text("\n".join(dict.fromkeys(notes)))


def _overruler(lab: Panel, file: OwnFile) -> Overrule:
    def overrule(**changes: Any) -> None:
        options = {} if "sheet" in changes else dict(file.options)
        if changes.keys() & RESHAPING:
            options |= {"numbers": (), "categories": ()}
        try:
            text = ReadingOptions(**options | changes).text()
            chosen = DataExperiment[Any](reading=text).reading_options()
        except ValueError as error:
            lab.visitor.send(Complain(lab.kind.page, (str(error),)))
        else:
            lab.visitor.read(lab.kind.page, file.name, file.data, chosen)

    return overrule


def _file_controls(file: OwnFile, overrule: Overrule) -> None:
    def pick(
        label: str, key: str, found: Any, among: dict[Any, str], help: str, **more: Any
    ) -> None:
        value = file.options.get(key, found)
        among = among if value is None or value in among else among | {value: str(value)}
        more = {"width": FIELD, "placeholder": "Automatic", "help": help} | more
        more |= {"options": list(among), "format_func": named_by(among)}
        widget(st.selectbox, label, f"read {key}", value, lambda v: overrule(**{key: v}), **more)

    origin, reading = file.origin, file.reading
    if len(origin.sheets) > 1:
        pick("Sheet", "sheet", origin.sheet, {n: n for n in origin.sheets}, "The sheet to read.")
    if origin.encoding:
        help = "If letters look wrong, pick the one that shows your own words rightly."
        pick("Encoding", "encoding", origin.encoding, file.encodings, help, width=320)
        names = {key: name.partition(":")[0].capitalize() for key, name in SEPARATORS.items()}
        pick("Separator", "separator", origin.separator, names, "What stands between columns.")
    if reading and (reading.blocks > 1 or "block" in file.options):
        tables = {n: f"Number {n}" for n in range(1, reading.blocks + 1)} | {0: "All, as one"}
        pick("Table", "block", None, tables, "Several tables stand side by side.")
    if "decimal" in file.options:
        pick("Decimal mark", "decimal", None, {".": "Point", ",": "Comma"}, "As in 6,110.")
    if "day_first" in file.options:
        pick("Dates", "day_first", None, {True: "Day first", False: "Month first"}, "As in 1/2/24.")

    def set_header(line: int | None) -> None:
        overrule(header_line=line or None, header=False if line == 0 else None)

    given = file.options.get("header_line", 0 if file.options.get("header") is False else None)
    widget(
        st.number_input,
        "Header line",
        "read header",
        (reading.header_line or 0) if reading else given,
        set_header,
        step=1,
        width=FIELD,
        placeholder="Automatic",
        help="The line of the file that names the columns. 0 if there is none.",
    )


def _line_controls(lab: Panel, file: OwnFile, overrule: Overrule) -> None:
    def box(label: str, key: str, other: str, help: str) -> None:
        typed_key, refused_key = (f"{what} {key} {file.digest}" for what in ("typed", "refused"))

        def typed(text: str) -> None:
            try:
                lines = unspell(text, most=2 * MAX_ROWS)
            except ValueError as error:
                lab.show(**{typed_key: text, refused_key: str(error)})
                return
            lab.show(**{typed_key: None, refused_key: None})
            overrule(**{key: lines, other: set(file.options.get(other, ())) - set(lines)})

        value = lab.view(typed_key, spell(file.options.get(key, ())))
        with st.container(width=FIELD):
            options = {"placeholder": "Such as 4, 7-9", "help": help}
            widget(st.text_input, label, f"read {key}", value, typed, **options)
            if refusal := lab.view(refused_key):
                show.problem(refusal)

    box("Skip lines", "skip", "keep", "Lines of the file that are not data.")
    box("Use lines", "keep", "skip", "Skipped lines that are data after all.")


def _type_controls(file: OwnFile, overrule: Overrule) -> None:
    names = dict(enumerate(file.columns, start=1))

    def box(label: str, key: str, other: str, help: str) -> None:
        widget(
            st.multiselect,
            label,
            f"read {key}",
            list(file.options.get(key, ())),
            lambda new: overrule(**{key: new, other: set(file.options.get(other, ())) - set(new)}),
            options=list(names),
            format_func=named_by(names),  # type: ignore[arg-type]
            placeholder="Choose columns",
            width=FIELD,
            help=help,
        )

    box("Read as numbers", "numbers", "categories", "Cells that are not numbers count as missing.")
    box(
        "Read as categories",
        "categories",
        "numbers",
        "For codes: each value is its own group. Among words, so is NA.",
    )


def _ends(reading: Reading) -> pd.DataFrame:
    """The first and the last rows as text, under each column's type."""
    count = len(reading.table)
    rows = np.unique(np.r_[: min(FIRST_ROWS, count), max(count - LAST_ROWS, 0) : count])
    cells = as_shown(reading.table.iloc[rows, :MOST_COLUMNS_SHOWN])
    table = [
        ["Type", *list(reading.types.values())[:MOST_COLUMNS_SHOWN]],
        *(
            [str(line), *row]
            for line, row in zip(reading.lines[rows], cells.to_numpy(), strict=True)
        ),
    ]
    if len(rows) < count:
        table.insert(1 + FIRST_ROWS, ["⋮"] * len(table[0]))
    return pd.DataFrame(table, columns=unique_names([*cells.columns, "Line"])[-1:] + list(cells))


def left_out(reading: Reading, fit: Fit[Any] | None) -> pd.DataFrame:
    """Every line that the fit does not use, and why."""
    parts = [
        pd.DataFrame({"Line": group.lines, "Why": f"Skipped: a line {group.reason}"}).assign(
            Text=pd.Series(group.texts, dtype="str")
        )
        for group in reading.skipped
    ]
    causes = np.full(len(reading.table), "", object)
    for name, rows in fit.problem.encoded.gaps.items() if fit else ():
        causes[rows] += f", {quoted(name)}"
    if len(dropped := np.flatnonzero(causes)):
        cells = as_shown(reading.table.iloc[dropped[:MOST_LINES_SHOWN], :12]).to_numpy()
        why = [f"Dropped: no value for{cause[1:]}" for cause in causes[dropped]]
        texts = pd.Series([" ".join(filter(None, row))[:200] for row in cells], dtype="str")
        parts.append(pd.DataFrame({"Line": reading.lines[dropped], "Why": why}).assign(Text=texts))
    return pd.concat(parts).sort_values("Line").fillna("") if parts else pd.DataFrame()


def _left_out(reading: Reading, fit: Fit[Any] | None) -> None:
    lines = left_out(reading, fit)
    st.caption(f"{counted(len(lines), 'line')} left out:" if len(lines) else "No line is left out.")
    if len(lines):
        grid(lines[:MOST_LINES_SHOWN], "The lines that are left out", most_rows=6)
    if len(lines) > MOST_LINES_SHOWN:
        st.download_button(
            f"All {len(lines):,} lines",
            lambda: exports.to_csv(lines),
            "left-out.csv",
            on_click="ignore",
            icon=":material/download:",
            help=f"The first {MOST_LINES_SHOWN} are shown above.",
        )


def grid(table: pd.DataFrame, description: str, most_rows: int) -> None:
    """Past `most_rows`, it scrolls."""
    height = min(len(table), most_rows + 0.5) * ROW + HEADING
    st.dataframe(table, height=int(height), hide_index=True, row_height=ROW, alt=description)


def as_shown(table: pd.DataFrame) -> pd.DataFrame:
    """Short text for each cell, and none for a missing one."""

    def text(cell: Any) -> str:
        if pd.isna(cell):
            return ""
        if isinstance(cell, pd.Timestamp):
            return str(cell).removesuffix(" 00:00:00")
        return f"{cell:.12g}" if isinstance(cell, float) else str(cell)[:200]

    return table.astype(object).map(text)
