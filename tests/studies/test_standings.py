import pytest

import secs_core as sc


def test_before_any_answer_there_are_no_estimates():
    table = sc.Study(["b", "a"], sc.BordaReduction()).standings()
    assert list(table.index) == ["b", "a"] and table["estimate"].isna().all()
    assert list(table["status"]) == ["in", "in"]


def test_an_open_round_shows_in_the_counts():
    study = sc.Study(list("abcd"), sc.BordaReduction())
    won, tied, _ = study.ask_round()
    study.tell(won, won.right)
    study.tell(tied, None)
    table = study.standings()
    assert table.loc[won.right, "wins"] == table.loc[won.left, "losses"] == 1
    assert table[["wins", "ties", "losses"]].sum().tolist() == [1, 2, 1]


@pytest.mark.parametrize("algorithm", [sc.Betting(), sc.BordaReduction()], ids=repr)
def test_the_table_runs_from_the_winner_to_the_first_out(algorithm):
    study = sc.Study(list("cadb"), algorithm, seed=0)
    study.run(min, max_duels=6)
    assert study.standings()["estimate"].between(0, 1).all()
    exits = study.run(min).eliminations.set_index("label")["round"]
    table = study.standings()
    assert table.index[0] == "a" and table["status"]["a"] == "winner"
    assert exits[table.index[1:]].is_monotonic_decreasing
    assert table["status"]["d"] == f"out in round {exits['d']}"
    assert (
        table["rank"]["a"] == "best" and table["rank"].iloc[1:].str.startswith("not ranked").all()
    )


def test_an_item_that_only_the_tolerance_left_behind_is_not_out():
    study = sc.Study(list("ab"), sc.Betting(tolerance=0.2))
    study.run(lambda *pair: None)
    assert list(study.standings()["status"]) == ["winner", "in"]
    assert list(study.standings()["rank"]) == ["good enough", "not ranked: still in"]
