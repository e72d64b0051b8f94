"""Splitting UTF-8 text into rows and columns, without losing a row that doesn't fit."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bandit_core.data import words
from bandit_core.data.errors import DataError
from bandit_core.data.formats.header import ROWS_SEARCHED, Header, find_header
from bandit_core.data.options import Limits
from bandit_core.data.table import Contents, Source, Table, text_columns
from bandit_core.data.threads import POOL

_BYTES_A_CELL = 4
_BLOCK = 1 << 21  # bytes
_BLOCK_A_COLUMN = 1 << 13  # bytes; each block adds a chunk to every column, so a wide file needs long ones


def read_delimited(source: Source, data: Contents, separator: str, limits: Limits) -> Table:
    head, name = [], str(source)
    for record in islice(_records(data, separator), ROWS_SEARCHED):
        limits.check_columns(name, len(record))
        head.append(record)
    lines = _count_lines(data)
    if len(head) < min(lines, ROWS_SEARCHED):
        _check_quotes(source, data, separator)
    header = find_header(source, head)
    limits.check_unpacked(name, lines * len(header.names) * _BYTES_A_CELL)
    table = _assemble(source, header, *_split(data, separator, len(header.names)), separator)
    if header.rows_before_data + len(table) < lines and len(head) == ROWS_SEARCHED:
        _check_quotes(source, data, separator)
    return replace(table, decimal_point=separator == ",").noting(*header.notes)


def _records(data: Contents, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(pa.BufferReader(data), encoding="utf-8", errors="replace", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _count_lines(data: Contents) -> int:
    end = ord("\n" if data.find(b"\n") >= 0 else "\r")
    blocks = np.split(np.frombuffer(data, np.uint8), range(_BLOCK, len(data), _BLOCK))
    ends = POOL.map(lambda block: np.count_nonzero(block == end), blocks)
    return int(sum(ends)) + (data[-1] != end)


def _block_size(width: int) -> int:
    return max(_BLOCK, width * _BLOCK_A_COLUMN)


def _split(data: Contents, separator: str, width: int) -> tuple[pa.Table, dict[int, str]]:
    """The rows that are as wide as the header, and the text of the others by row number."""
    # Arrow's own threads don't number the rows they reject, so each of ours reads a block of lines.
    # Where there are quotes, a line may end inside a cell, and the file is one block.
    has_quotes = data.find(b'"') >= 0
    size = _block_size(width)
    cuts = [] if has_quotes else [data.find(b"\n", at) + 1 for at in range(size, len(data), size)]
    blocks = [memoryview(data)[start:end] for start, end in pairwise(sorted({0, *cuts, len(data)}))]
    parts = list(POOL.map(lambda block: _split_block(block, separator, width, has_quotes), blocks))
    ragged: dict[int, str] = {}
    rows = 0
    for cells, rejected in parts:
        ragged |= {rows + number: text for number, text in rejected.items()}
        rows += len(cells) + len(rejected)
    return pa.concat_tables(cells for cells, _ in parts), ragged


def _split_block(block: memoryview, separator: str, width: int, has_quotes: bool) -> tuple[pa.Table, dict[int, str]]:
    rejected: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        rejected[row.number] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(block),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=4 * _block_size(width)),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if has_quotes else False,  # looking out for quotes takes a third longer
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return cells, rejected


def _assemble(source: Source, header: Header, cells: pa.Table, ragged: dict[int, str], separator: str) -> Table:
    """The rows below the header, with the ragged ones padded and put back in place."""
    width, start, names = len(header.names), header.rows_before_data, cells.column_names
    is_ragged = np.zeros(len(cells) + len(ragged), bool)
    is_ragged[[number - 1 for number in ragged]] = True
    cells, is_ragged = cells.slice(np.count_nonzero(~is_ragged[:start])), is_ragged[start:]
    numbers = [number for number in ragged if number > start]
    records = [next(csv.reader([ragged[n]], delimiter=separator, skipinitialspace=True)) for n in numbers]
    for number, record in zip(numbers, records, strict=True):
        extra = "".join(record[width:]).strip()
        if re.fullmatch(words.TOTAL, extra.lower()):  # GA4 labels its total beyond the last column
            record[0] = extra
        elif extra:
            raise DataError(
                f"Row {number} of {source} has {len(record)} cells, but the table has {width} columns. "
                f"If a name or a number holds the separator ({separator!r}), put it in double quotes."
            )
    if records:
        cells = pa.concat_tables([cells, pa.table(text_columns(records, width), names=names)])
    if is_ragged[: len(cells) - len(records)].any():
        cells = cells.take(
            np.where(is_ragged, len(cells) - len(records) + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
        )
    table = Table.of(source, header.names, cells.columns, start + 1)
    named = max((i + 1 for i, name in enumerate(header.names) if name.strip()), default=width)
    table.short[is_ragged] = [len(record) < named for record in records]
    return table


def _check_quotes(source: Source, data: Contents, separator: str) -> None:
    """Some cell spans several lines. Make sure that it isn't a stray quote swallowing the rows below."""
    row = 1
    try:
        for _ in _records(data, separator, strict=True):
            row += 1
    except csv.Error as error:
        raise DataError(f'Row {row} of {source} opens a quote (") that is not closed properly.') from error
