"""Text cells as numbers, however they were formatted. The work is done once for each distinct text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit_core.data.table import Floats, Integers, Mask

_LONG = 10_000
_BLANK = r"(:?[-–—]*:?|n/?a|n\.a\.|nan|nat|null|none|<na>|\\n|\(not set\)|\(blank\)|#n/a|#[a-z/0]+[!?])"
_YES = "true|yes|y|t|converted|success|wahr|ja|vrai|oui|verdadero|verdadeiro|vero|sí|si|sim|истина|да"
_NO = "false|no|n|f|not.converted|failure|falsch|nein|faux|non|falso|não|ложь|нет"
_CURRENCY = (
    r"(?:us|r|a|c)?\p{Sc}|usd|eur|gbp|jpy|krw|inr|cad|aud|chf|cny|brl|mxn|sek|nok|dkk|pln"
    r"|kr\.?|zł|руб\.?|円|元|원"
)
_WHOLE = r"(\d+|[1-9]\d{0,2}((,\d{3})+|( \d{3})+|('\d{3})+)|[1-9]\d?(,\d\d)+,\d{3})"  # the last is Indian
_NUMBER = rf"^[-+]?({_WHOLE}(\.\d*)?|(\d+\.?|\d*\.\d+)(e[-+]?\d{{1,3}})?)$"
_REWRITES = (
    (rf"^({_YES})$", "1"),
    (rf"^({_NO})$", "0"),
    (rf" ?({_CURRENCY}) ?| ?%$", ""),
    ("[−–]", "-"),
    ("’", "'"),
    (r"^\((.*)\)$", r"-\1"),  # accountants' negatives
    (r"^(.*\d)-$", r"-\1"),
)


def matches(texts: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(texts, pattern), dtype=bool)


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as its distinct texts, in order of appearance. Every property has one entry for each text."""

    texts: pa.Array
    codes: Integers  # for each row, its index in `texts`

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> Self:
        if len(column) > _LONG and column.nbytes < 6 * len(column) and _one_byte_each(column):
            # As in 0/1 outcomes. Bytes are encoded much faster than strings.
            encoded = pc.dictionary_encode(column.cast(pa.binary(1)).combine_chunks().view(pa.uint8()))
            texts = encoded.dictionary.view(pa.binary(1)).cast(column.type)
        else:
            encoded = pc.dictionary_encode(column).combine_chunks()
            texts = encoded.dictionary
        return cls(texts, encoded.indices.to_numpy())

    def by_row(self, texts: Mask) -> Mask:
        """The rows that hold these texts."""
        return texts.take(self.codes) if texts.any() else np.zeros(len(self.codes), bool)

    def only(self, rows: Mask) -> "Cells":
        if rows.all():
            return self
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        return Cells(self.texts.filter(used), (used.cumsum() - 1).take(codes))

    @cached_property
    def _digits_only(self) -> bool:
        """As in most columns of a wide file, where a regular expression for each would take seconds in all."""
        return bool(pc.all(pc.ascii_is_decimal(self.texts)).as_py())

    def _matching(self, pattern: str) -> Mask:
        """For a pattern that no run of digits matches."""
        return np.zeros(len(self.texts), bool) if self._digits_only else matches(self.folded, pattern)

    @cached_property
    def folded(self) -> pa.Array:
        if self._digits_only:
            return self.texts
        return pc.utf8_trim(pc.utf8_lower(pc.utf8_normalize(self.texts, "NFKC")), " \t\r\n\"'\u200b\ufeff")

    @cached_property
    def blank(self) -> Mask:
        return self._matching(f"^{_BLANK}$")

    @cached_property
    def yes_or_no(self) -> Mask:
        return self._matching(f"^({_YES}|{_NO})$")

    @cached_property
    def percent(self) -> Mask:
        return self._matching("%$")

    @cached_property
    def currencies(self) -> list[str]:
        if self._digits_only:
            return []
        found = pc.extract_regex(self.folded.filter(self.numeric), f"(?P<sign>{_CURRENCY})").drop_null()
        return list(pc.unique(found.field("sign")).to_pylist())

    @cached_property
    def with_point(self) -> Floats:
        """The numbers, reading 1,234.5; NaN for what isn't one."""
        return _parse(self._bare)

    @cached_property
    def with_comma(self) -> Floats:
        """The numbers, reading 1.234,5."""
        swapped = self._bare
        if self._digits_only or not matches(swapped, "[.,]").any():
            return self.with_point
        for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
            swapped = pc.replace_substring(swapped, old, new)
        return _parse(swapped)

    @cached_property
    def numeric(self) -> Mask:
        return ~(np.isnan(self.with_point) & np.isnan(self.with_comma))

    @cached_property
    def two_ways(self) -> Mask:
        """Texts such as 1,234, which are a different number with each decimal mark."""
        return (self.with_point < self.with_comma) | (self.with_point > self.with_comma)

    @cached_property
    def decimal_comma(self) -> bool | None:
        """What most of the texts that can be read only one way say about the decimal mark."""
        lead = int(np.isnan(self.with_point).sum()) - int(np.isnan(self.with_comma).sum())
        return lead > 0 if lead else None

    @cached_property
    def _bare(self) -> pa.Array:
        if self._digits_only:
            return self.texts
        dressed = ~matches(self.folded, r"^-?[\d.,]*$")
        dressed &= matches(self.folded, r"\d") | self.yes_or_no
        if not dressed.any():
            return self.folded
        texts = self.folded.filter(dressed)
        for pattern, replacement in _REWRITES:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        return pc.replace_with_mask(self.folded, pa.array(dressed), texts)


def _one_byte_each(column: pa.ChunkedArray) -> bool:
    return bool(pc.min_max(pc.binary_length(column)).as_py() == {"min": 1, "max": 1})


def _parse(texts: pa.Array) -> Floats:
    if pc.all(pc.ascii_is_decimal(texts)).as_py():
        return np.asarray(pc.cast(texts, pa.float64()))
    valid = matches(texts, _NUMBER)
    digits = texts.filter(valid)
    for separator in ", '":
        digits = pc.replace_substring(digits, separator, "")
    numbers = np.full(len(texts), np.nan)
    numbers[valid] = pc.cast(digits, pa.float64()).to_numpy()
    return numbers
