"""Parquet files."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bandit_core.data.errors import DataError, listed
from bandit_core.data.options import Limits
from bandit_core.data.table import Source, Table

_BYTES_A_CELL = 12


def read_parquet(source: Source, data: bytes, limits: Limits) -> Table:
    try:
        cells = _read_within_limits(str(source), data, limits)
        texts = [_as_text(column) for column in cells.columns]
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError(f"{source} is a damaged Parquet file. Export it again.") from error
    named = list(zip(cells.column_names, texts, strict=True))
    kept = [(name, text) for name, text in named if text is not None]
    if not kept or not len(cells):
        raise DataError(f"{source} has no rows of plain values.")
    table = Table.of(source, [name for name, _ in kept], [text for _, text in kept], first_row=1)
    if others := [name for name, text in named if text is None]:
        return table.noting(f"Passed over {listed(others)} in {source}: not text, numbers or dates.")
    return table


def _read_within_limits(name: str, data: bytes, limits: Limits) -> pa.Table:
    metadata = pq.read_metadata(pa.BufferReader(data))
    limits.check_columns(name, metadata.num_columns)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    limits.check_unpacked(name, sum(chunk.total_uncompressed_size for chunk in chunks))
    limits.check_unpacked(name, sum(chunk.num_values for chunk in chunks) * _BYTES_A_CELL)
    # A long text repeated on every row is stored once, so measure the texts before spelling them out.
    paths = list({chunk.path_in_schema for chunk in chunks})
    cells = pq.ParquetFile(pa.BufferReader(data), read_dictionary=paths).read()
    cells.validate(full=True)
    coded = [
        chunk for column in cells.columns for chunk in column.chunks if pa.types.is_dictionary(chunk.type)
    ]
    lengths = (
        pc.binary_length(pc.cast(chunk.dictionary, pa.large_binary())).take(chunk.indices) for chunk in coded
    )
    limits.check_unpacked(name, sum(pc.sum(chunk).as_py() or 0 for chunk in lengths))
    return cells


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        return pc.cast(column, pa.string()).fill_null("")
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return None
