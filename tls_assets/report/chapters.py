"""Puts the report together: a chapter for each dataset."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from tls_assets.errors import InputError
from tls_assets.report import leaderboard
from tls_assets.report.figures import Figure
from tls_assets.report.scope import Scope
from tls_assets.report.scores import Section, sections
from tls_assets.report.standings import columns, standings
from tls_assets.report.stored import experiments_with_timelines
from tls_assets.report.stories import Story, stories
from tls_assets.report.tables import Table
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

_IN_FULL = 4
"""Unless experiments are named, only this many of a dataset's have their timelines shown."""


@dataclass(frozen=True)
class Chapter:
    scope: Scope
    anchor: str
    leaderboard: Table | None
    leads: list[tuple[str, str]]
    sections: list[Section]
    topics: dict[str, list[Story]]
    left_out: list[str]

    @property
    def exhibits(self) -> list[Table | Figure]:
        """Those about the experiments as a whole."""
        found: list[Table | Figure] = [self.leaderboard] if self.leaderboard else []
        for section in self.sections:
            found += [*section.figures, *section.tables]
        return found

    @property
    def story_figures(self) -> list[Figure]:
        told = (story for own in self.topics.values() for story in own)
        return [figure for story in told for figure in (story.coverage, story.matches) if figure]


def chapters(
    workspace: Workspace, datasets: Sequence[str], named: Sequence[str], topics: Sequence[str]
) -> list[Chapter]:
    """With one dataset every named experiment must have run on it. With several, on one of them."""
    found: list[Chapter] = []
    for dataset in datasets:
        known = experiments_with_timelines(workspace, dataset, named if len(datasets) == 1 else ())
        own_topics = [topic for topic in Datasets(workspace).topics(dataset) if topic in topics]
        if topics:
            ran = Scope(workspace, dataset, known, topics).rows(
                "SELECT DISTINCT experiment FROM lineage WHERE {topics}"
            )
            known = [name for name in known if {"experiment": name} in ran]
        if experiments := [name for name in known if not named or name in named]:
            log.info(f"Reporting on {dataset}.")
            found.append(_chapter(Scope(workspace, dataset, experiments, own_topics), bool(named), f"d{len(found)}"))
    where = f"for {' or '.join(topics)}" if topics else "on any dataset"
    if missing := [name for name in named if not any(name in chapter.scope.labels for chapter in found)]:
        raise InputError(f"{missing[0]!r} has no timeline {where}")
    if not found:
        raise InputError(f"there is no timeline {where} yet. Make one with `tls run cascade-extractive`")
    return found


def _chapter(scope: Scope, all_in_full: bool, anchor: str) -> Chapter:
    standing = standings(scope)
    metrics = columns(scope, standing)
    in_order = list(dict.fromkeys([*(each.experiment for each in standing), *scope.labels]))
    shown = in_order if all_in_full else in_order[:_IN_FULL]
    return Chapter(
        scope=scope,
        anchor=anchor,
        leaderboard=leaderboard.table(scope, standing, metrics) if standing else None,
        leads=list(leaderboard.leads(metrics)),
        sections=sections(scope, standing, metrics),
        topics=stories(scope, shown, anchor),
        left_out=[scope.labels[name] for name in in_order[len(shown) :]],
    )
