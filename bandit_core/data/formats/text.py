"""CSV, TSV and pasted text: finding the encoding and the separator."""

import codecs
import csv
import re

import chardet
import clevercsv
import pyarrow as pa
from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect

from bandit_core.data.errors import DataError
from bandit_core.data.formats.delimited import read_delimited
from bandit_core.data.formats.header import table_from_rows
from bandit_core.data.options import Limits
from bandit_core.data.table import Contents, Source, Table

_SAMPLE = 16_000
_SAMPLE_LINES = 60
_WINDOW = 1 << 16
# What spreadsheets save. A few names among many digits are too little to choose among all that chardet knows.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5", "mac_roman"),
)
_DIALECTS = [SimpleDialect(separator, '"', "") for separator in "\t;,|"]  # a single column ties, and takes the first
_COUNT = r"\d+(?:[,.]\d{3})*(?:\.\d+)?%?"
_TYPED_TOTALS = re.compile(rf"([^,;|\t]*?[^,;|\t :]):? +({_COUNT})(?: +| */ *| of | out of )({_COUNT})")


def read_text(source: Source, data: Contents, limits: Limits) -> Table:
    encoding = _encoding(source, data)
    table = _read_utf8(source, _as_utf8(source, data, encoding), limits)
    if encoding.lower().startswith(("ascii", "utf")):
        return table
    return table.noting(f"Read {source} as {encoding} text. If names look garbled, save it as UTF-8.")


def _read_utf8(source: Source, data: Contents, limits: Limits) -> Table:
    sample = data[:_SAMPLE].decode(errors="ignore")
    if not data:
        raise DataError(f"{source} is empty.")
    if re.match(r"\s*<(!doctype|html|head|body|table|meta|div|\?xml|!--)", sample, re.IGNORECASE):
        raise DataError(
            f"{source} is a web page (HTML or XML), not a table. The download may have saved a sign-in or "
            "preview page: download the data itself, or save it from your spreadsheet as CSV."
        )
    if re.match(r'\s*(\[\s*)?\{\s*"', sample):
        raise DataError(f"{source} is JSON. Export it as CSV, xlsx or Parquet.")
    if "\0" in sample:
        raise DataError(f"{source} has NUL bytes in its text, so it may be damaged. Export it again.")
    if len(data) < _SAMPLE and (rows := _typed_totals(sample)):
        return table_from_rows(source, rows)
    try:
        return read_delimited(source, data, _separator(sample), limits)
    except (csv.Error, clevercsv.Error, pa.ArrowInvalid) as error:
        raise DataError(f"Could not split {source} into rows and columns. Save it again as CSV.") from error


def _separator(sample: str) -> str:
    lines = "".join(sample.splitlines(keepends=True)[:_SAMPLE_LINES])
    scores = ConsistencyDetector().compute_consistency_scores(lines, _DIALECTS)
    return str(max(_DIALECTS, key=lambda dialect: scores[dialect].Q or 0).delimiter)


def _encoding(source: Source, data: Contents) -> str:
    # A long log may be plain ASCII up to its last rows, so chardet is shown the first stretch that isn't.
    start = next((at for at in range(0, len(data), _WINDOW) if not data[at : at + _WINDOW].isascii()), 0)
    sample = data[start : start + 4 * _WINDOW]
    encoding = chardet.detect(sample, max_bytes=2 * _WINDOW, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise DataError(f"{source} is not xlsx or Parquet, and has bytes that don't belong in text.")
    return encoding


def _as_utf8(source: Source, data: Contents, encoding: str) -> Contents:
    if encoding == "ascii":
        return data
    try:
        # Unlike bytes.decode, this accepts a file that was cut off in the middle of a character.
        return codecs.getincrementaldecoder(encoding)().decode(data).encode()
    except UnicodeError as error:
        raise DataError(f"{source} is damaged, or mixes text encodings. Save it again as UTF-8.") from error


def _typed_totals(text: str) -> list[list[str]]:
    """Rows for lines such as "Old page 1,000 50" or "A: 50/1000", under an optional heading."""
    lines = [line.strip() for line in text.strip().splitlines()]
    found = [_TYPED_TOTALS.fullmatch(line[:300]) for line in lines]
    if len(lines) < 2 or not all(match or not line for match, line in zip(found[1:], lines[1:], strict=True)):
        return []
    rows = [list(match.groups()) if match else [line] for match, line in zip(found, lines, strict=True)]
    if not found[0] and len(lines[0].split()) == 3:
        rows[0] = lines[0].split()
    return rows
