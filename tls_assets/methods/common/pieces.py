"""Splits sentences at their spaces, so that each distinct piece is processed once. They are a fiftieth of all."""

from typing import Any

import polars as pl

_SENTENCES_AT_ONCE = 50_000
"""Arrow's working arrays are several times the size of their result."""


class Pieces:
    """The distinct pieces of some sentences, and where each stands in them."""

    def __init__(self, texts: pl.Series) -> None:
        import pyarrow as pa
        import pyarrow.compute as pc

        self.distinct: Any = pa.array([], pa.large_string())
        """The distinct pieces, in order of first appearance."""
        self._parts = []
        for start in range(0, len(texts), _SENTENCES_AT_ONCE):
            split = pc.utf8_split_whitespace(texts[start : start + _SENTENCES_AT_ONCE].rechunk().to_arrow())
            encoded = split.flatten().dictionary_encode()
            self.distinct = pa.concat_arrays([self.distinct, encoded.dictionary]).unique()
            self._parts.append((split.offsets, pc.index_in(encoded.dictionary, self.distinct).take(encoded.indices)))

    def by_sentence(self, values: Any) -> pl.Series:
        """Joins an Arrow list for each distinct piece into one for each sentence."""
        import pyarrow as pa

        joined = []
        for offsets, indices in self._parts:
            of_piece = values.take(indices)
            joined.append(pl.Series(pa.LargeListArray.from_arrays(of_piece.offsets.take(offsets), of_piece.flatten())))
        return pl.concat(joined)
