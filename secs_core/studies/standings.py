"""A study's league table."""

import numpy as np
import pandas as pd

from secs_core.experiments.result import Result
from secs_core.experiments.verdict import proven_bound
from secs_core.markup import rank_range


def standings_table(result: Result, records: list[dict[float, int]]) -> pd.DataFrame:
    """The items in the result's order. `records` counts each one's wins, ties and losses."""
    table = pd.DataFrame(
        [list(record.values()) for record in records],
        index=pd.Index(result.labels, name="item"),
        columns=["wins", "ties", "losses"],
    )
    # An item that was left behind by the tolerance has not been shown to be worse.
    beaten = result.eliminations.query("rule != 'tolerance'").set_index("label")["round"]
    table.insert(
        0, "status", [f"out in round {beaten[x]}" if x in beaten else "in" for x in result.labels]
    )
    # Algorithm 1 scales wins by n/(n - 1), so an early estimate can pass 1. No score does.
    table.insert(1, "estimate", np.clip(result.estimates, 0, 1))
    table = table.iloc[list(result.order)].copy()
    if result.bounds is None:
        table["rank"] = "not ranked: " + table["status"].replace("in", "still in")
        if result.counted or result.ended:
            chosen = result.algorithm.stated_goal.answer(result.order)
            table.loc[table.index[: len(chosen)], "rank"] = _standing_of_the_answer(result)
    else:
        board = result.leaderboard().set_index("item")
        table["rank"] = list(map(rank_range, board["best_rank"], board["worst_rank"], strict=True))
        table[board.columns] = board
        table.loc[board["best_rank"] > 1, "status"] = "out"
    if result.label is not None:
        table.loc[result.label, "status"] = "winner"
    return table


def _standing_of_the_answer(result: Result) -> str:
    if not result.ended:
        return "leads"
    bound = proven_bound(result)
    return "chosen" if bound is None else "good enough" if bound else "best"
