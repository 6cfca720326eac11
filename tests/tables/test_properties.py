"""What must hold for any table, on generated ones."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gd.tables import encode, guess_columns, read_table

quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def grids(cells):
    def rows(width):
        return st.lists(st.lists(cells, min_size=width, max_size=width), min_size=2, max_size=8)

    return st.integers(2, 4).flatmap(rows)


@quick
@given(
    grids(st.floats(allow_nan=False, allow_infinity=False)),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([[], ["Données"], ["A longer title, with a comma", ""]]),
    st.booleans(),
)
def test_floats_come_back_exactly(rows, marks, line_end, encoding, title, has_header):
    separator, decimal = marks
    lines = [separator.join(f"{n:.16e}".replace(".", decimal) for n in row) for row in rows]
    header = [separator.join("abcd"[: len(rows[0])])] * has_header
    title = title if has_header else title[:1] * (len(title) == 1)
    table = read_table(line_end.join(title + header + lines).encode(encoding))
    assert table.to_numpy(float).tolist() == rows


@quick
@given(
    grids(st.integers(-(10**11), 10**11)),
    st.sampled_from([",.", ".,", " ,", "\u00a0,", "'."]),
    st.sampled_from(["{}", "${}", "{} €", "{}%"]),
)
def test_grouped_amounts(cents, marks, dress):
    style = str.maketrans(",.", marks)
    lines = [";".join(dress.format(f"{n / 100:,.2f}".translate(style)) for n in r) for r in cents]
    np.testing.assert_array_equal(read_table("\n".join(lines).encode()), np.array(cents) / 100)


SCRAPS = [*',,,;\t"\n\n\n #-.%é', "1", "2.5", "6,110", "x", "NA", "true", "1/2/2024", "Total"]


@quick
@given(st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join).map(str.encode) | st.binary())
def test_any_input_gives_finite_arrays_or_a_message_of_ours(data):
    try:
        table = read_table(data)
        encoded = encode(table, *guess_columns(table))
    except ValueError as error:
        assert str(error)[0].isupper() and str(error).endswith(".")
    else:
        assert np.isfinite(encoded.x).all() and np.isfinite(encoded.y).all()
        np.testing.assert_array_equal(encoded.encoding.inputs(table)[encoded.rows], encoded.x)
