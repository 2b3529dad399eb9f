"""Parses and runs a query as news databases take it: AND, OR, NOT, brackets, "phrases" and the wildcards * and ?."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import reduce
from operator import and_, or_

import polars as pl
import regex

from tls_assets import limits
from tls_assets.errors import InputError
from tls_assets.text.keywords import UNSPACED, spelled, whole_words
from tls_assets.text.languages import stems

_TOKEN = regex.compile(r'"[^"]*"?|[(),]|\|+|(?<![^\s(])[-+](?=[\w"(])|[^\s()",|]+')
_TYPOGRAPHY = str.maketrans("“”„«»（），", '"""""(),')
_SIGNS = {"AND": ("and", "&", "&&", "+"), "OR": ("or", ",", "|", "||"), "NOT": ("not", "-")}
_OPERATORS = {sign: name for name, signs in _SIGNS.items() for sign in signs}
_UNKNOWN = regex.compile(r"(?i)(?:w|near|pre|n|p|adj|onear)/\w+|(?:near|adj|atleast)\d+|.+~\d*")
_WORD = rf"[\w--[{UNSPACED}]]+"
_SPELLED = {"*": r"\w*", "?": r"\w", " ": r"[\s,‐‑–-]+", "-": r"[\s‐‑–-]"}


@dataclass(frozen=True)
class Term:
    """A word or a phrase in a query."""

    text: str
    quoted: bool = False

    def __str__(self) -> str:
        return f'"{self.text}"' if self.quoted else self.text


@dataclass(frozen=True)
class Clause:
    """Parts of a query that are joined by AND or OR, or one that NOT excludes."""

    operator: str
    parts: tuple["Clause | Term", ...]
    bracketed: bool = False

    def __str__(self) -> str:
        parts = [
            f"({part})" if isinstance(part, Clause) and part.operator != "NOT" else str(part) for part in self.parts
        ]
        return f"NOT {parts[0]}" if self.operator == "NOT" else f" {self.operator} ".join(parts)


def parse_query(text: str) -> Clause | Term:
    """Parses a query. NOT binds most tightly, then AND, which may be left out, then OR."""
    parser = _Parser(text)
    query = parser.any_of(0)
    if parser.tokens:
        raise parser.error("a ) has no (")
    return query


class _Parser:
    """Parses a query by recursive descent, with a method for each level of binding."""

    def __init__(self, text: str) -> None:
        if len(text) > limits.QUERY_CHARACTERS:
            raise InputError(f"--query: longer than the limit of {limits.QUERY_CHARACTERS:,} characters")
        self._text = text
        typed = unicodedata.normalize("NFC", text.encode(errors="replace").decode()).translate(_TYPOGRAPHY)
        self.tokens = [_OPERATORS.get(token.lower(), token) for token in _TOKEN.findall(typed)][::-1]

    def error(self, cause: str) -> InputError:
        return InputError(f"--query {self._text[:200]!r}: {cause}")

    def _take(self, token: str) -> bool:
        return self.tokens[-1:] == [token] and bool(self.tokens.pop())

    def any_of(self, depth: int) -> Clause | Term:
        parts = [self._all_of(depth)]
        while self._take("OR"):
            parts.append(self._all_of(depth))
        return parts[0] if len(parts) == 1 else Clause("OR", tuple(parts))

    def _all_of(self, depth: int) -> Clause | Term:
        parts = [self._one(depth)]
        while self._take("AND") or (self.tokens and self.tokens[-1] not in ("OR", ")")):
            parts.append(self._one(depth))
        return parts[0] if len(parts) == 1 else Clause("AND", tuple(parts))

    def _one(self, depth: int) -> Clause | Term:
        if depth > limits.NESTING:
            raise self.error(f"nested over {limits.NESTING} deep")
        if self._take("NOT"):
            return Clause("NOT", (self._one(depth + 1),))
        if self._take("("):
            inner = self.any_of(depth + 1)
            if not self._take(")"):
                raise self.error("a ( is never closed")
            return replace(inner, bracketed=True) if isinstance(inner, Clause) else inner
        if not self.tokens or self.tokens[-1] in ("AND", "OR", ")"):
            raise self.error(f"a word is missing {f'before {self.tokens[-1]}' if self.tokens else 'at the end'}")
        token = self.tokens.pop()
        if token.count('"') == 1:
            raise self.error("a quotation mark is never closed")
        if not regex.search(r"\w", token):
            raise self.error(f"{token} holds no letter or digit")
        if token.startswith('"'):
            return Term(" ".join(token[1:-1].split()), quoted=True)
        if _UNKNOWN.fullmatch(token):
            raise self.error(f"{token} is not supported. Use AND, or a phrase in quotation marks")
        # Nexis writes the wildcard as "!".
        return Term(regex.sub(r"!$", "*", token))


def wanted_words(query: Clause | Term, language: str) -> list[str]:
    """Turns the terms that a query asks for into keywords, which methods look for at the start of words.

    So a term gives its longest part between wildcards, and a word also the start that its forms share. They don't
    depend on the articles, since prompts name a story by its keywords.
    """
    words = []
    for term in (term for term, wanted in _terms(query) if wanted):
        words.append(word := max(regex.split(r"[*?]", term.text.lower()), key=len).strip())
        if not term.quoted and term.text.isalpha():
            start = stems([word], language)[0].removesuffix("i")
            if len(start) > 3 and word.startswith(start) and word not in (f"{start}e", f"{start}y"):
                words.append(start)
    return list(dict.fromkeys(words))


class Search:
    """A query that was run on some texts. `found` marks those that match. An unquoted word finds all its forms."""

    def __init__(self, query: Clause | Term, texts: pl.Series, language: str) -> None:
        self._query, self._language = query, language
        self._vocabulary = _vocabulary(texts)
        self._forms = defaultdict(list)
        for word, stem in zip(self._vocabulary, stems(self._vocabulary, language), strict=True):
            self._forms[_unaccented(stem)].append(word)
        self._hits = {term: texts.str.contains(self._pattern(term)) for term, _ in _terms(query)}
        self.found = _answer(query, self._hits)

    def _pattern(self, term: Term) -> str:
        text, forms = term.text.lower(), [""]
        if not term.quoted and not regex.search(r"[*?]", text) and (last := regex.search(rf"(?V1){_WORD}$", text)):
            (stem,) = stems([last[0]], self._language)
            text, forms = text[: last.start()], [last[0], *self._forms[_unaccented(stem)]]
        return whole_words([spelled(regex.sub(r"\*+", "*", text), _SPELLED) + form for form in forms])

    def remarks(self) -> list[str]:
        """Lists what may be a slip: AND beside OR without brackets, and terms that no text holds."""
        parts = self._query.parts if isinstance(self._query, Clause) and self._query.operator == "OR" else ()
        mixed = any(isinstance(part, Clause) and part.operator == "AND" and not part.bracketed for part in parts)
        return [*([f"The query was read as: {self._query}"] if mixed else []), *self._absent()]

    def _absent(self) -> list[str]:
        """Words a sentence for each term that no text holds."""
        sentences = []
        for term in (term for term, hits in self._hits.items() if not hits.any()):
            near = get_close_matches(term.text.lower(), self._vocabulary, n=1, cutoff=0.8)
            sentences.append(f"No article holds {str(term)!r}." + (f" Did you mean {near[0]!r}?" if near else ""))
        return sentences

    def failure(self) -> str:
        """Explains why nothing was found."""
        counts = [f"{str(term)!r} is in {hits.sum()}" for term, hits in self._hits.items() if hits.any()]
        sentences = [f"nothing matches the query, which was read as: {self._query}.", *self._absent()]
        if counts:
            sentences.append(f"Of {len(self.found)} articles, {', '.join(counts)}.")
        if isinstance(self._query, Clause) and self._query.operator == "AND":
            parts = self._query.parts
            last = next(n for n in range(len(parts)) if not _answer(Clause("AND", parts[: n + 1]), self._hits).any())
            sentences.append(f"None is left after {str(parts[last])!r}.")
        return " ".join(sentences)


def _terms(query: Clause | Term, wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    if isinstance(query, Term):
        yield query, wanted
    else:
        for part in query.parts:
            yield from _terms(part, wanted != (query.operator == "NOT"))


def _answer(query: Clause | Term, hits: Mapping[Term, pl.Series]) -> pl.Series:
    if isinstance(query, Term):
        return hits[query]
    parts = [_answer(part, hits) for part in query.parts]
    return ~parts[0] if query.operator == "NOT" else reduce(and_ if query.operator == "AND" else or_, parts)


def _vocabulary(texts: pl.Series) -> list[str]:
    words: set[str] = set()
    # In slices, since the list of a text's words is several times its size.
    for start in range(0, len(texts), 2000):
        words.update(texts.slice(start, 2000).str.to_lowercase().str.extract_all(_WORD).explode().drop_nulls().unique())
    return sorted(words)


def _unaccented(word: str) -> str:
    return word if word.isascii() else regex.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
