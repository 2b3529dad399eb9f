"""Cuts two long texts down to their most alike sentences, so that the pair fits the matcher's encoder."""

from collections.abc import Callable
from typing import NamedTuple

from tls_assets.metrics.terms import terms
from tls_assets.text.cleaning import for_reading
from tls_assets.text.keywords import words
from tls_assets.text.sentences import split_sentences

_LEAD_BONUS = 0.5
"""The advantage of a reference's first sentence, since an entry tells its main happening first."""


class Sentence(NamedTuple):
    """A sentence as the encoder's tokens, and as the stemmed words that sentences are compared by."""

    tokens: list[int]
    terms: frozenset[str]


def excerpts(
    topic: str, reference: str, prediction: str, tokenize: Callable[[str], list[int]], room: int
) -> tuple[list[int], list[int]]:
    """Returns the tokens to read of the reference and of the prediction, at most `room` together."""
    expected, predicted = (
        [Sentence(tokenize(text), frozenset(terms([text]))) for text in split_sentences(for_reading(side))]
        for side in (reference, prediction)
    )
    # An entry about a person often has no subject: "Wins the nomination." A topic in lower case is only keywords.
    is_unsaid_name = topic != topic.lower() and set(words(topic)).isdisjoint(words(reference))
    subject = tokenize(f"{topic}:")[: room // 8] if is_unsaid_name else []
    room -= len(subject)
    kept = _most_alike(expected, predicted, max(room // 2, room - len(_tokens(predicted))), _LEAD_BONUS)
    left = room - len(_tokens(kept))
    return subject + _tokens(kept), _tokens(_most_alike(predicted, kept, left, 0))


def _most_alike(own: list[Sentence], others: list[Sentence], room: int, lead_bonus: float) -> list[Sentence]:
    """Keeps the sentences that share most words with `others` and fit in `room` tokens. Only the best may be cut."""

    def likeness(n: int) -> float:
        shared = max((len(own[n].terms & other.terms) for other in others), default=0)
        return shared / (1 + len(own[n].terms)) ** 0.5 + lead_bonus * (n == 0)

    kept: dict[int, Sentence] = {}
    for n in sorted(range(len(own)), key=likeness, reverse=True):
        if not kept or len(own[n].tokens) <= room:
            kept[n] = own[n]._replace(tokens=own[n].tokens[:room])
            room -= len(kept[n].tokens)
    return [kept[n] for n in sorted(kept)]


def _tokens(sentences: list[Sentence]) -> list[int]:
    return [token for sentence in sentences for token in sentence.tokens]
