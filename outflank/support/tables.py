"""Tables of plain text. They are never cut to a terminal's width, so no name or figure is lost."""

from collections.abc import Collection, Sequence

from rich.cells import cell_len

from outflank.support.text import plain


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> str:
    """The columns in `left` are aligned left, and the others right."""
    lines = [[plain(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - cell_len(cell))
        return cell + padding if column in left else padding + cell

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(line)).rstrip() for line in lines)
