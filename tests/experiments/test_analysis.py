"""`analyse`: its bounds hold, are sharp, and allow for who voted and on what."""

import copy
import pickle
from functools import partial
from pathlib import Path

import leaderboards as benchmark
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import secs_core as sc

CASES = Path(__file__).parents[1] / "readers" / "cases"


def counted(wins):
    return sc.read_matrix(wins, values="counts", labels="none", fill=0.5)


def scores(name, **options):
    return sc.read_scores(CASES / name, better="higher", **options)


def crowd(rng, people, n=5):
    """Each person has a taste of their own, and some vote far more than others."""
    voter = np.repeat(np.arange(people), 3 + (10 * rng.lognormal(size=people)).astype(int))
    tastes = np.arange(n) / 3 + rng.normal(0, 1.5, (people, n))
    a = rng.integers(n, size=len(voter))
    b = (a + rng.integers(1, n, len(a))) % n
    won = rng.logistic(size=len(a)) < tastes[voter, a] - tastes[voter, b]
    return pd.DataFrame({"left": a, "right": b, "score": 1.0 * won, "voter": voter})


def test_it_answers_as_a_result_does():
    P = sc.load_dataset("arena")
    board, run = sc.analyse(P), sc.simulate(P, sc.Ranking(), max_duels=100)
    table = board.leaderboard()
    assert list(table) == list(run.leaderboard())
    assert table["estimate"].tolist() == sorted(sc.borda_scores(P), reverse=True)
    first, *_, last = table["item"]
    assert board.labels[board.order[0]] == first and table["worst_rank"][0] == 1
    assert board.beats(first, last) and board.beats(last, first) is False
    assert board.beats(*table["item"][1:3]) is None
    assert board.summary.startswith(f"{first!r} is the best item. With 95% confidence")
    assert board.summary.count("approximation") == 1 and "Survey" in board.summary
    assert (sc.analyse(P).bounds == board.bounds).all()
    assert (sc.analyse(P, 1e-6).bounds <= board.bounds).all()


def test_it_says_what_is_missing():
    with pytest.raises(ValueError, match="has no counts"):
        sc.analyse(sc.p1(4))
    with pytest.raises(ValueError, match="delta must be"):
        sc.analyse(sc.load_dataset("nfl"), 5)


@pytest.mark.parametrize(("wins", "ties"), [(5500, 0), (1500, 8000)])
def test_two_items_get_the_usual_interval(wins, ties):
    log = pd.DataFrame({"a": "x", "b": "y", "winner": ["x", "y", "tie"]})
    P = sc.read_votes(log.assign(count=[wins, 10_000 - wins - ties, ties]))
    error = np.std([1] * wins + [0.5] * ties + [0] * (10_000 - wins - ties)) / 100
    board = sc.analyse(P)
    assert board.leaderboard()["high"][0] == pytest.approx(0.55 + 1.96 * error, abs=1e-4)
    assert board.bounds[0, 1] == pytest.approx(0.1 - 2 * 1.96 * error, abs=1e-4)


@pytest.mark.parametrize("votes", [20, 60])
def test_the_interval_of_a_lopsided_pair_holds(votes):
    truths, held = np.linspace(0.03, 0.3, 28), 0.0
    for won in range(votes + 1):
        table = sc.analyse(counted([[0, won], [votes - won, 0]])).leaderboard()
        low, high = table.set_index("item").loc["0", ["low", "high"]]
        held += binom.pmf(won, votes, truths) * ((low <= truths) & (truths <= high))
    assert held.min() >= 0.93


def test_totals_graded_votes_and_one_voter_for_each_vote_agree():
    rng = np.random.default_rng(0)
    log = crowd(rng, 20).drop(columns="voter")
    log["score"] = rng.choice([0, 0.3, 0.5, 1], len(log))
    alone = sc.analyse(sc.read_votes(log, **benchmark.SHARES))
    named = sc.analyse(sc.read_votes(log.assign(user=range(len(log))), **benchmark.SHARES))
    assert named.bounds == pytest.approx(alone.bounds, abs=1e-6)


@pytest.mark.parametrize(
    ("read", "basis"),
    [
        (partial(sc.read_votes, CASES / "same_voters.csv"), "12 voters"),
        (partial(sc.read_votes, CASES / "same_prompts.csv"), "30 inputs"),
        (partial(scores, "folds_in_wide.csv", input="dataset"), "12 inputs"),
        (partial(scores, "float_noise.csv"), "20 inputs"),
    ],
)
def test_repeating_a_vote_does_not_settle_a_lead(read, basis):
    board = sc.analyse(read())
    assert board.beats("tea", "milk") is None and basis in board.summary


def test_winning_every_input_does():
    assert sc.analyse(scores("wins_every_input.csv")).summary.startswith("'tea' is the best")


def test_with_voters_and_inputs_the_wider_answer_counts():
    rng = np.random.default_rng(0)
    log = crowd(rng, 40)
    log["prompt"] = rng.integers(12, size=len(log))
    both, *each = (
        sc.analyse(sc.read_votes(log, ignore=ignored, **benchmark.SHARES))
        for ignored in ([], "voter", "prompt")
    )
    assert (both.bounds == np.fmin(*(board.bounds for board in each))).all()
    assert "40 voters and 12 inputs" in both.summary


def test_one_judge_is_named_and_three_are_too_few():
    log = pd.DataFrame({"winner": ["tea"] * 60, "loser": "milk"})
    one = sc.analyse(sc.read_votes(log.assign(judge="<b>")))
    assert one.beats("tea", "milk") and "one voter, '<b>'" in one.summary
    assert "&lt;b&gt;" in one._repr_html_()
    three = sc.analyse(sc.read_votes(log.assign(judge=list("abc") * 20)))
    assert three.beats("tea", "milk") is None and three.summary.startswith(
        "There are too few voters"
    )


def test_whole_inputs_are_the_units_of_any_subset():
    # Whoever beats one rival on an input beats them all, so the pairs add nothing to each other.
    table = pd.DataFrame([[9, 5, 4, 3, 2]] * 600 + [[0, 5, 4, 3, 2]] * 400, columns=list("abcde"))
    read = partial(sc.read_scores, table, better="higher")
    for P in read(), read(subset=list("dca")), read().drop("b"):
        low, high = sc.analyse(P).leaderboard().set_index("item").loc["a", ["low", "high"]]
        assert (high - low) / 2 == pytest.approx(1.96 * np.sqrt(0.24 / 1000), rel=0.02)


def test_only_a_model_says_anything_of_a_pair_that_never_met():
    wins = 10**6 * np.array([[0, 9, 0], [1, 0, 5], [0, 5, 0]])
    even = sc.analyse(counted(wins))
    assert even.leaderboard().loc[0, ["low", "high"]].tolist() == pytest.approx(
        [0.45, 0.95], abs=1e-3
    )
    assert even.beats(0, 2) is None and "either way" in even.summary
    fitted = sc.analyse(sc.read_matrix(wins, values="counts", labels="none", fill="bradley-terry"))
    assert fitted.beats(0, 2) and "1 of the 3 pairs (33.3%)" in fitted.summary


def test_the_error_of_a_fit_is_that_of_its_repeats():
    rng, truth = np.random.default_rng(0), np.asarray(sc.bradley_terry([4, 3, 2, 1]))
    chain, found = np.eye(4, k=1, dtype=int) * 500, []
    for _ in range(300):
        won = rng.binomial(chain, truth)
        found.append(sc.read_matrix(won + (chain - won).T, labels="none", fill="bradley-terry"))
    table = sc.analyse(found[0]).leaderboard().sort_values("item")
    measured = np.std([sc.borda_scores(P) for P in found], axis=0)
    assert ((table["high"] - table["low"]) / 3.92).tolist() == pytest.approx(measured, rel=0.15)


def test_a_model_does_not_make_an_unbeaten_item_certain():
    wins = [[0, 0, 20], [0, 0, 18], [0, 2, 0]]
    board = sc.analyse(sc.read_matrix(wins, values="counts", labels="none", fill="bradley-terry"))
    assert board.beats(0, 1) is None and board.beats(0, 2)
    truth = sc.bradley_terry([1, 19, 19, 19, 19])
    found = benchmark.errors(truth, partial(benchmark.against_a_baseline, truth, 50), 50)
    assert found["some bound false"] <= 0.05 and found["pairs apart"] > 2


def test_two_voters_who_agree_do_not_settle_a_pair():
    rest = [(item, "c", voter) for voter in range(200) for item in "ab"]
    rows = [("a", "b", "ann"), ("a", "b", "bob")] * 5 + rest
    board = sc.analyse(sc.read_votes(pd.DataFrame(rows, columns=["winner", "loser", "voter"])))
    assert board.beats("a", "b") is None and board.beats("a", "c")


def test_voters_with_no_vote_left_are_not_counted():
    rows = [("a", "b", v) for v in range(10)] + [(x, "c", v) for v in range(10, 50) for x in "ab"]
    P = sc.read_votes(pd.DataFrame(rows, columns=["winner", "loser", "voter"]))
    assert "10 comparisons from 10 voters" in sc.analyse(P.drop("c")).summary


def test_a_column_with_one_value_gives_way_to_the_real_voters(tmp_path):
    rows = [(*("ab" if user < 7 else "ba"), "human", user) for user in range(12)] * 30
    log = pd.DataFrame(rows, columns=["winner", "loser", "judge", "user_id"])
    log.to_csv(tmp_path / "log.csv", index=False)
    for source in log, tmp_path / "log.csv":
        board = sc.analyse(sc.read_votes(source))
        assert board.beats("a", "b") is None and "12 voters" in board.summary


def test_an_item_with_no_votes_may_have_any_rank():
    board = sc.analyse(counted([[0, 90, 0], [10, 0, 0], [0, 0, 0]]))
    row = board.leaderboard().set_index("item").loc["2"]
    assert row[["low", "high", "best_rank", "worst_rank"]].tolist() == [0, 1, 1, 3]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("case", ["voters", "few votes"])
def test_the_bounds_hold(case):
    if case == "voters":
        log = crowd(np.random.default_rng(0), 500)
        truth = sc.read_votes(log, **benchmark.SHARES)
        draw = partial(benchmark.some_units, log, "voter", 40)
    else:
        truth = sc.bradley_terry(np.exp(np.linspace(-2, 2, 60)))
        draw = partial(benchmark.few_votes, truth)
    found = benchmark.errors(truth, draw, 50)
    assert found["some bound false"] <= 0.1 and found["intervals that hold"] >= 0.93
    assert found["pairs apart"] > 0.5


@pytest.mark.parametrize(
    "copy_of",
    [
        copy.deepcopy,
        lambda P: pickle.loads(pickle.dumps(P)),
        sc.PreferenceMatrix,
        lambda P: sc.PreferenceMatrix(P, P.labels[::-1]),
    ],
)
def test_a_copy_of_a_matrix_still_knows_who_voted(copy_of):
    rows = [(*("ab" if rater < 6 else "ba"), rater) for rater in range(9)] * 50
    log = sc.read_votes(pd.DataFrame(rows, columns=["winner", "loser", "rater"]))
    scores = sc.read_scores(pd.DataFrame({"a": [5, 2, 7, 4], "b": [6, 1, 2, 3]}), better="higher")
    folds = pd.DataFrame({"set": list("xxyy"), "a": [5, 2, 7, 4], "b": [6, 1, 2, 3]})
    for P in log, scores, sc.read_scores(folds, better="higher", input="set"):
        assert sc.analyse(copy_of(P)).bounds == pytest.approx(sc.analyse(P).bounds)
