"""From the files that people really have to the arrays that gradient descent needs.

Reading goes bytes -> rows of cells (`delimited`, `workbook`) -> header and body (`layout`)
-> typed columns (`column_types`). Then `guess` picks columns and `matrix` makes them numbers.
"""

from .encoded import Encoded, Encoding
from .frames import as_table
from .guess import guess_columns
from .limits import MAX_BYTES, MAX_FEATURES, MAX_ROWS
from .matrix import encode
from .messages import AmbiguousTable
from .options import ReadingOptions
from .read import Reading, bytes_to_read, read_file, read_table
from .workbook import sheet_names

__all__ = [
    "MAX_BYTES",
    "MAX_FEATURES",
    "MAX_ROWS",
    "AmbiguousTable",
    "Encoded",
    "Encoding",
    "Reading",
    "ReadingOptions",
    "as_table",
    "bytes_to_read",
    "encode",
    "guess_columns",
    "read_file",
    "read_table",
    "sheet_names",
]
