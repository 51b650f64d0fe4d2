"""Tells commas that part cells from commas inside numbers, as in `1,5 2,25`."""

from ....engine.data.spelling import quoted
from .cutting import SPACES
from .grid import Cells, Grid, fits_numbers, is_number, share_fitting, usual_width
from .request import Request

# Tabs and semicolons are tried before commas anyway. These are the separators tried after them.
_RIVALS = {"|": "|", SPACES: "space"}


def settle_commas(heads: dict[str, Grid], request: Request) -> tuple[dict[str, Grid], list[str]]:
    """The separators still worth trying, and a note if the choice was a close one.

    With a decimal comma in every number, commas cut the rows as evenly as the true separator does.
    """
    if request.raw or len(heads) == 1 or not (by_comma := _steady_rows(heads[","])):
        return heads, []
    for rival, name in _RIVALS.items():
        rows = _steady_rows(heads[rival])
        if not rows or not all(is_number(cell) for row in rows for cell in row if "," in cell):
            continue
        if request.labelled and len(request.columns) == usual_width(by_comma) != usual_width(rows):
            break
        ours, theirs = _share_of_numbers(by_comma), _share_of_numbers(rows)
        notes = []
        if theirs < 1 and len(by_comma[0]) > 1:  # A header with no comma would leave no doubt.
            cut, other = (rows, ",") if theirs > ours else (by_comma, name)
            notes.append(
                f"The commas in {request.source} may part cells or be decimal marks. Its first row "
                f"is read as {', '.join(map(quoted, cut[0][:4]))}{', ...' if cut[0][4:] else ''}. "
                f"For the other reading, --set 'data.separator={other}'."
            )
        if theirs > ours:
            heads = {separator: grid for separator, grid in heads.items() if separator != ","}
        return heads, notes
    return heads, []


def _steady_rows(grid: Grid) -> list[Cells]:
    """The rows without comments, if nearly all have the same number of cells, and more than one."""
    rows = [row for row in grid.rows if not row[0].startswith("#")]
    width = usual_width(rows)
    return rows if width > 1 and share_fitting(rows, width) > 0.8 else []


def _share_of_numbers(rows: list[Cells]) -> float:
    # `346 208` could be a number too, but here it is likelier to be the ends of two.
    cells = [cell.strip() for row in rows for cell in row]
    return sum(" " not in cell and fits_numbers(cell) for cell in cells) / len(cells)
