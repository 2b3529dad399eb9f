"""Has a model pick from numbered lists, and detects one that only takes what is listed first."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

from tls_assets.llm import schema
from tls_assets.llm.question import Question
from tls_assets.methods.strategy import Given

log = logging.getLogger(__name__)

T = TypeVar("T")

_SUSPECT_SHARE = 2 / 3
"""Picks are checked if this share of them are the first candidates listed."""


def picks_schema(candidates: int, count: int) -> schema.Schema:
    """Describes a reply that picks `count` of the candidates by their numbers, which start at 1."""
    return schema.record(picks=schema.array(schema.choice(list(range(1, candidates + 1))), count, count))


def picked(
    given: Given, lists: Sequence[tuple[list[T], int]], question: Callable[[list[T], int], Question]
) -> list[list[T]]:
    """Asks the model to pick so many candidates from each list, and returns those that it really chose.

    Lists are ranked, so a good model may well pick from the top. Such a list is asked again in reverse. If the model
    then follows the new order rather than its own picks, none of them is returned, and they are counted.
    """
    picks = _ask(given, lists, question)
    suspect = [n for n, own in enumerate(picks) if own and _at_the_top(own) >= _SUSPECT_SHARE * len(own)]
    again = _ask(given, [(lists[n][0][::-1], lists[n][1]) for n in suspect], question)
    for n, reversed_picks in zip(suspect, again, strict=True):
        repeated = set(picks[n]) & {len(lists[n][0]) - 1 - place for place in reversed_picks}
        if _at_the_top(reversed_picks) > len(repeated):
            if not given.counts["picks_in_listed_order"]:
                log.warning(f"{given.topic}: the model takes candidates in the order listed, so its picks are not used")
            given.counts["picks_in_listed_order"] += len(picks[n])
            picks[n] = []
    return [[candidates[place] for place in own] for (candidates, _), own in zip(lists, picks, strict=True)]


def _ask(
    given: Given, lists: Sequence[tuple[list[T], int]], question: Callable[[list[T], int], Question]
) -> list[list[int]]:
    """Returns the distinct, valid picks from each list, as places from 0."""
    replies = given.model.ask([question(candidates, count) for candidates, count in lists])
    picks = []
    for (candidates, count), reply in zip(lists, replies, strict=True):
        numbers = dict.fromkeys(reply["picks"] if reply else [])
        picks.append([number - 1 for number in numbers if 1 <= number <= len(candidates)][:count])
        given.counts["invalid_picks"] += count - len(picks[-1])
    return picks


def _at_the_top(places: list[int]) -> int:
    """Counts how many of n picks are among the first n candidates listed."""
    return sum(place < len(places) for place in places)
