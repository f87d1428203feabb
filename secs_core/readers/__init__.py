"""A tool: from files and shipped tables to a matrix. docs/your-data.md describes the formats.

Every table takes the same three steps, which `pipeline` joins:

1. `cells` turns any source into one DataFrame of cells.
2. One of the `layouts` counts the wins in the cells.
3. `missing_pairs` turns the wins into the matrix.

A step that is unsure states a `Doubt`, with the options that would settle it. Of the manual's four
rules, the first is in `two_readings`, the second in `layouts.pooling`, and the third in
`layouts.scales`. The fourth is that no doubt offers to leave out a cell that holds a result.
"""

from secs_core.readers.parameters import as_list, as_number, as_numbers
from secs_core.readers.spreadsheet import write_csv

__all__ = ["as_list", "as_number", "as_numbers", "write_csv"]
