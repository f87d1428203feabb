"""Ballots and inputs, each of which compares all the items on it at once."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from secs_core.maths.matrix import Floats, Ints, arm_labels
from secs_core.maths.sample import Meetings, Units, share_won
from secs_core.readers.cells.values import is_tie_word
from secs_core.readers.layouts.pooling import Pool
from secs_core.readers.layouts.table import Table
from secs_core.readers.reading import Options, Reading, Results
from secs_core.readers.two_readings import fork


@dataclass(frozen=True)
class Ballots:
    """An entry for each item on each ballot. The higher merit wins."""

    labels: list[str]
    voters: Floats  # who cast each ballot
    ballot: Ints
    item: Ints
    merit: Floats
    units: dict[str, Any] = field(default_factory=dict)  # each ballot's voter or input, if named

    @staticmethod
    def of_table(labels: list[str], voters: Floats, merits: Floats) -> Ballots:
        """From a row for each ballot and a column for each item, with NaN for one left off."""
        ballot, item = np.nonzero(~np.isnan(merits))
        return Ballots(labels, voters, ballot, item, merits[ballot, item])

    def ranked(self, options: Options, reading: Reading) -> Ballots:
        """People's rankings, with the rule for the candidates that they leave out."""
        unranked, voters = options.get("unranked"), self.voters.sum()
        rule = "share its last place" if unranked == "last" else "are not compared on it"
        reading.notes.append(f"There are {voters:,.0f} ballots. Candidates left off one {rule}.")
        if not unranked and len(self.item) < len(self.voters) * len(self.labels):
            ways = {"unranked": "last"}, {"unranked": "ignore"}
            reading.forks.append(fork("some ballots leave items out", *ways, is_quiet=True))
        if unranked != "last":
            return self
        merits = np.full((len(self.voters), len(arm_labels(self.labels))), -np.inf)
        merits[self.ballot, self.item] = self.merit
        return replace(Ballots.of_table(self.labels, self.voters, merits), units=self.units)

    def pool(self, table: Table, row: Ints) -> Pool:
        """The wins among the items that `subset` lists, given the row that each entry is in."""
        wanted = np.isin(self.labels, table.subset or self.labels)[self.item]

        def names_the_best(cells: Any) -> bool:
            return all(x in ("", *self.labels) or is_tie_word(x) for x in set(cells))

        return Pool(self.labels, lambda rows: self.wins(rows[row] & wanted), names_the_best, True)

    def wins(self, kept: Any = slice(None)) -> Floats:
        """Entry [i, j] counts the votes for i over j, among the entries that are kept."""
        wins = np.zeros((n := len(arm_labels(self.labels)), n))
        part = replace(self, ballot=self.ballot[kept], item=self.item[kept], merit=self.merit[kept])
        for first, (ballot, _, second, share, _) in enumerate(part._duels()):
            wins[first] += np.bincount(second, self.voters[ballot] * share, n)
            wins[:, first] += np.bincount(second, self.voters[ballot] * (1 - share), n)
        return wins

    def results(self, reading: Reading) -> Results:
        sample = reading.sample
        sample.group(self.units, self._duels_of_all_voters)
        if not sample.units:
            noun = "ballot" if reading.kind != "scores" else "row" if sample.only else "input"
            sample.units.append(Units(noun, self.voters.astype(float), self._duels))
        return self.labels, self.wins()

    def _duels_of_all_voters(self) -> Iterator[Meetings]:
        return (x._replace(votes=self.voters[x.unit]) for x in self._duels())

    def _duels(self) -> Iterator[Meetings]:
        """For each item in turn, its meetings with the later items on each ballot."""
        order = np.lexsort((self.item, self.ballot))
        ballot, item, merit = self.ballot[order], self.item[order], self.merit[order]
        later = np.searchsorted(ballot, ballot, "right") - np.arange(len(ballot)) - 1
        for first in range(len(self.labels) - 1):
            own = np.flatnonzero(item == first)
            rivals = later[own]
            a = np.repeat(own, rivals)
            b = np.arange(len(a)) + np.repeat(own + 1 + rivals - rivals.cumsum(), rivals)
            share = share_won(merit[a], merit[b])
            yield Meetings(ballot[a], item[a], item[b], share, np.ones(len(a)))
