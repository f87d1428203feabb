"""What the shares say at face value: the Condorcet winner, thin pairs and SECS's assumption."""

import numpy as np
import pandas as pd

from secs_core.markup import quoted_names
from secs_core.maths.guarantee import GAMMA, SLACK
from secs_core.maths.matrix import PreferenceMatrix
from secs_core.maths.sparsity import alpha_curves, sparsity_gamma
from secs_core.maths.winners import TIE, borda_gaps, borda_scores, cycle
from secs_core.readers.reading import pairs_met
from secs_core.report.prose import Finding

THIN = 10  # comparisons, with fewer than which a pair is thin


def head_to_head(P: PreferenceMatrix) -> Finding:
    """The Condorcet winner, or what stands in the way of one."""
    p, scores, met = np.asarray(P), borda_scores(P), pairs_met(P)
    names = list(quoted_names(P.labels).values())
    leader, loop = int(scores.argmax()), cycle(PreferenceMatrix(P, counts=met))
    beaten = ((p > p.T + TIE) & met).sum(axis=1)

    def result(i: int, j: int) -> str:
        share = f"{p[i, j]:.2%}" if TIE < abs(p[i, j] - 0.5) < 0.01 else f"{p[i, j]:.0%}"
        return share if P.counts is None else f"{share} of {P.counts[i, j]:,.0f} comparisons"

    # The best of those that won every meeting. One that had none comes last.
    champion = int(np.where(beaten == met.sum(axis=1), scores + (beaten > 0), -1).argmax())
    if beaten[champion] == met[champion].sum() < len(P) - 1:
        stranger = next(arm for arm in np.flatnonzero(~met[champion]) if arm != champion)
        return Finding(
            "The data cannot say whether one item beats all the others.",
            f"{names[champion]} won against each of the {beaten[champion]:,} that it met, but it "
            f"has no result against {len(P) - 1 - beaten[champion]:,} more, such as "
            f"{names[stranger]}. A pair that was filled in is no evidence.",
        )
    if beaten[champion] == len(P) - 1:
        closest = int(np.where(np.arange(len(P)) == champion, 2, p[champion]).argmin())
        return Finding(
            f"{names[champion]} beats every other item: it is the Condorcet winner.",
            f"Its narrowest win is against {names[closest]} ({result(champion, closest)}). "
            + (
                "It has the best Borda score too."
                if scores[champion] >= scores[leader] - TIE
                else f"Yet {names[leader]} has the best Borda score, since it wins by more "
                f"against the rest of the field."
            ),
        )
    worst = int(np.where(met[leader], p[leader], 2).argmin())
    verb = "is level with" if p[leader, worst] >= 0.5 - TIE else "loses to"
    steps = [
        f"{names[i]} beats {names[j]} ({result(i, j)})"
        for i, j in zip(loop, loop[1:] + loop[:1], strict=True)
    ]
    return Finding(
        "No item beats every other, so there is no Condorcet winner.",
        f"Even {names[leader]}, with the best Borda score, {verb} {names[worst]} "
        f"({result(leader, worst)}).",
        f"The results contain a cycle: {'; '.join(steps)}." if loop else "There is no cycle.",
    )


def thin_pairs(P: PreferenceMatrix) -> pd.DataFrame:
    """The pairs with fewer than `THIN` votes, from the fewest up and then from the top down."""
    counts = np.full((len(P), len(P)), np.inf) if P.counts is None else P.counts
    order = np.argsort(-borda_scores(P), kind="stable")
    a, b = (order[side] for side in np.nonzero(np.triu(counts[np.ix_(order, order)] < THIN, 1)))
    labels = np.array(P.labels, dtype=object)
    table = pd.DataFrame({"item": labels[a], "against": labels[b], "votes": counts[a, b]})
    table["share won"] = np.where(counts[a, b] > 0, P[a, b], np.nan)
    return table.sort_values("votes", kind="stable", ignore_index=True)


def coverage(P: PreferenceMatrix, thin: pd.DataFrame) -> Finding:
    """How evenly the votes are spread over the pairs."""
    if P.counts is None:
        return Finding("The data has no counts of comparisons, so thin pairs cannot be found.")
    votes = P.counts[np.triu_indices(len(P), 1)]
    if thin.empty:
        return Finding(f"No pair is thin: each has at least {votes.min():,.0f} comparisons.")
    none = f" Pairs with none at all: {(votes == 0).sum():,}." if not votes.all() else ""
    return Finding(
        f"Pairs with fewer than {THIN} comparisons: {len(thin):,} of {len(votes):,}.",
        f"The median number for a pair is {np.median(votes):,.0f}.{none} "
        f"The thinnest come first below.",
    )


def sparsity_by_k(P: PreferenceMatrix) -> pd.DataFrame:
    """For each k, how many rivals break SECS's assumption. Empty where it has no meaning."""
    if len(P) < 3 or (borda_gaps(P) <= TIE).sum() > 1:
        return pd.DataFrame()
    misleading = (alpha_curves(P) <= TIE).sum()
    dense = (sparsity_gamma(P) > GAMMA * (1 + SLACK)).sum()
    return pd.DataFrame(
        {"rivals that look as good": misleading, "rivals not sparse": dense, "holds": dense == 0}
    )


def assumption(P: PreferenceMatrix, by_k: pd.DataFrame, k: int) -> Finding:
    """Whether SECS's assumption holds, and for which k."""
    if by_k.empty:
        need = "at least three items" if len(P) < 3 else "a single best item"
        return Finding(f"The question does not arise: SECS's assumption needs {need}.")
    k, holds = min(k, len(P) - 2), by_k.index[by_k["holds"]]
    misleading, dense, _ = by_k.loc[k]
    safe = by_k.index[by_k["rivals that look as good"] == 0]
    return Finding(
        f"SECS's assumption {'holds' if k in holds else 'does not hold'} at k = {k}.",
        f"It holds for k = {_spans(holds)}. At k = {len(P) - 2} every opponent is counted, so it "
        f"holds there for any data; only a k well below that can save duels.",
        (f"At k = {k} it fails for {dense} of the {len(P) - 1} rivals. " if dense else "")
        + (
            f"For {misleading} of them the partial gap does not even favour the winner, so SECS "
            f"may confidently pick the wrong item. "
            if misleading
            else ""
        )
        + f"All the partial gaps favour the winner for k = {_spans(safe)}.",
    )


def _spans(numbers: pd.Index) -> str:
    """Rising whole numbers in words: "1, 4 to 7, 9"."""
    runs = np.split(numbers.to_numpy(), np.flatnonzero(np.diff(numbers) > 1) + 1)
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)
