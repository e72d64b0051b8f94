"""CSV files that are safe to open in a spreadsheet."""

import pandas as pd

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def to_csv(table: pd.DataFrame) -> bytes:
    """Without the index. The byte-order mark tells Excel that the text is UTF-8."""
    inert = table.map(_as_text).rename(columns=_as_text)
    content: str = inert.to_csv(index=False, lineterminator="\r\n", float_format="%.12g")
    return content.encode("utf-8-sig")


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
