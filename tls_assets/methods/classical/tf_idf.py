"""The term counts that TF-IDF is fitted on."""

from typing import Literal

import polars as pl

from tls_assets.methods.common.pieces import Pieces
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import EMBEDDINGS
from tls_assets.metrics.stemmer import stem

AFTER_TERMS = {"snippets": ("sentences",), "embeddings": ("tf-idf",)}


class TermCounts(Strategy):
    """Lists each snippet's terms, as ids within its topic. TF-IDF is fitted later, within each task's window."""

    strategy: Literal["tf-idf"] = "tf-idf"
    stem: bool = False
    """Whether words are reduced to their Porter stems."""

    needs = needs("snippets")

    def run(self, given: Given) -> pl.DataFrame:
        import pyarrow as pa
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        snippets = given["snippets"].select("snippet_id", **dict.fromkeys(EMBEDDINGS.names()[1:])).cast(EMBEDDINGS)
        if snippets.is_empty():
            return snippets
        pieces = Pieces(given["snippets"]["text"])
        found = pl.Series(pieces.distinct).str.to_lowercase().str.extract_all(r"\w\w+")
        found = found.list.filter(~pl.element().is_in(ENGLISH_STOP_WORDS)).rechunk().to_arrow()
        words = found.flatten().dictionary_encode()
        ids: dict[str, int] = {}
        stems = [stem(word) if self.stem and len(word) > 3 else word for word in words.dictionary.to_pylist()]
        numbers = pl.Series([ids.setdefault(term, len(ids)) for term in stems], dtype=pl.Int32).to_arrow()
        of_piece = pa.LargeListArray.from_arrays(found.offsets, numbers.take(words.indices))
        return snippets.with_columns(terms=pieces.by_sentence(of_piece))
