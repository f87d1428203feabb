"""Random votes, written in each layout and each container, give their own matrix back."""

import warnings

import numpy as np
import pandas as pd
import pytest

import secs_core as sc

NAMES = np.array(["ash", "birch", "cedar, red", "Łódź", "007"], dtype=object)
SIDES = {"left": "one", "right": "two"}
SCORES = SIDES | {"left_score": "x", "right_score": "y"}
CODES = {"A>B": "left", "B>A": "right", "A=B": "tie"}


def random_votes(rng, size):
    """Both items and the left one's share."""
    n = rng.integers(2, 6)
    one = rng.integers(n, size=size)
    two = (one + rng.integers(1, n, size=size)) % n
    strength = rng.normal(size=n)
    share = 1.0 * (rng.logistic(size=size) < strength[one] - strength[two])
    share[rng.random(size) < 0.15] = 0.5
    return pd.DataFrame({"one": NAMES[one], "two": NAMES[two], "share": share})


def wins_of(votes):
    labels = sorted({*votes["one"], *votes["two"]})
    wins = pd.DataFrame(0.0, labels, labels)
    for one, two, share in votes.itertuples(index=False):
        wins.loc[one, two] += share
        wins.loc[two, one] += 1 - share
    return wins


def coded(votes, left, right, tie):
    return votes[["one", "two"]].assign(result=votes["share"].map({1: left, 0: right, 0.5: tie}))


def scored(votes, rng):
    low = rng.integers(4, size=len(votes))
    x, y = (low + (votes["share"] == side) * rng.integers(1, 3, len(votes)) for side in (1, 0))
    return votes[["one", "two"]].assign(x=x, y=y)


def won_and_lost(votes):
    swap = votes["share"] == 0
    winner, loser = votes["one"].mask(swap, votes["two"]), votes["two"].mask(swap, votes["one"])
    return pd.DataFrame({"winner": winner, "loser": loser, "remis": votes["share"] == 0.5})


def per_pair(votes):
    outcomes = pd.crosstab([votes["one"], votes["two"]], votes["share"])
    return (
        outcomes.reindex(columns=[1, 0, 0.5], fill_value=0).set_axis([*"xyz"], axis=1).reset_index()
    )


def both_sides(games):
    return pd.concat(
        [games, games.rename(columns={"one": "two", "two": "one", "x": "y", "y": "x"})]
    )


def with_spam(votes):
    """The last item wins many more votes, all of which are flagged."""
    wins = wins_of(votes)
    rest, worst = list(wins.index), (wins / (wins + wins.T)).mean(axis=1).idxmin()
    spam = pd.DataFrame({"one": worst, "two": [x for x in rest if x != worst] * 400, "share": 1.0})
    both = pd.concat([votes.assign(gueltig="ja"), spam.assign(gueltig="nein")], ignore_index=True)
    return coded(both, "left", "right", "tie").assign(gueltig=both["gueltig"])


# Each gives the table, the options that name its columns, and those that a doubt should ask for.
LAYOUTS = {
    "sides": lambda v, rng: (coded(v, "left", "right", "tie"), SIDES | {"winner": "result"}, {}),
    "names": lambda v, rng: (
        v[["one", "two"]].assign(winner=won_and_lost(v)["winner"].mask(v["share"] == 0.5, "draw")),
        SIDES,
        {},
    ),
    "codes": lambda v, rng: (coded(v, *CODES), SIDES | {"winner": "result"}, {"outcomes": CODES}),
    "numbers": lambda v, rng: (
        coded(v, 1, 2, 1.5),
        SIDES | {"winner": "result"},
        {"outcomes": {1: "left", 2: "right", 1.5: "tie"}},
    ),
    "points": lambda v, rng: (scored(v, rng), SCORES, {}),
    "share": lambda v, rng: (v, SIDES | {"left_score": "share"}, {"scores": "shares"}),
    "draws flagged": lambda v, rng: (won_and_lost(v), {}, {"ties": "remis"}),
    "totals": lambda v, rng: (
        coded(v, "left", "right", "tie").value_counts().rename("anzahl").reset_index(),
        SIDES | {"winner": "result"},
        {"count": "anzahl"},
    ),
    "wins": lambda v, rng: (per_pair(v), SCORES | {"scores": "wins"}, {"ties": "z"}),
    "twice": lambda v, rng: (both_sides(scored(v, rng)), SCORES, {"listed": "twice"}),
    "flagged": lambda v, rng: (
        with_spam(v),
        SIDES | {"winner": "result"},
        {"where": {"gueltig": "ja"}},
    ),
}


def with_extras(table, rng):
    size = len(table)
    extras = {
        "id": np.arange(size),
        "when": pd.date_range("2024-01-01", periods=size).astype(str),
        "judge": rng.choice([f"j{i}" for i in range(9)], size),
        "seconds": rng.exponential(9, size).round(1),
        "mobile": rng.random(size) < 0.3,
        "note": rng.choice(["", 'said "no",\nthen yes'], size, p=[0.95, 0.05]),
    }
    table = table.assign(**{name: x for name, x in extras.items() if rng.random() < 0.4})
    return table[rng.permutation(table.columns)].reset_index(drop=True)


def saved(table, folder, rng):
    writers = {
        "v.csv": lambda path: table.to_csv(path, index=False),
        "v.txt.gz": lambda path: table.to_csv(path, sep=";", decimal=",", lineterminator="\r\n"),
        "v.jsonl": lambda path: table.to_json(path, orient="records", lines=True),
        "v.xlsx": lambda path: table.to_excel(path, startrow=1),
        "v.parquet": table.to_parquet,
    }
    name = rng.choice([*writers, "frame", "records"])
    if name not in writers:
        return table if name == "frame" else table.to_dict("records")
    writers[name](folder / name)
    return folder / name


def read(source, options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            P = sc.read_votes(source, fill=0.5, **options)
        except ValueError as error:
            return None, str(error)
    return np.asarray(P) * P.counts, " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_matrix_comes_back_or_a_doubt_is_said(layout, tmp_path):
    for seed in range(8):
        rng = np.random.default_rng([seed, len(layout)])
        votes = random_votes(rng, rng.integers(40, 200))
        table, columns, meaning = LAYOUTS[layout](votes, rng)
        source = saved(with_extras(table, rng), tmp_path, rng)
        wins, said = read(source, columns | meaning)
        assert wins == pytest.approx(wins_of(votes).to_numpy()), (seed, said)
        wins, said = read(source, columns)
        if wins is None or wins != pytest.approx(wins_of(votes).to_numpy()):
            assert all(f"`{option}=" in said for option in meaning), (seed, said)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_clean_table_gets_no_warning(layout):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        table, columns, meaning = LAYOUTS[layout](random_votes(rng, rng.integers(40, 200)), rng)
        table = table.assign(id=range(len(table)), year=2024, by=[*"abcdefg" * 300][: len(table)])
        assert read(table, columns | meaning)[1] == ""


def test_columns_that_are_noise_seldom_cause_a_warning():
    alarms = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        table = with_extras(coded(random_votes(rng, 300), "left", "right", "tie"), rng)
        alarms += bool(read(table, SIDES | {"winner": "result"})[1])
    assert alarms <= 2


@pytest.mark.parametrize("rankings", ["ranks", "names"])
def test_rankings_give_the_same_as_their_pairs(rankings, tmp_path):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        orders = np.array([rng.permutation(NAMES) for _ in range(rng.integers(8, 30))])
        pairs = [(row[i], x) for row in orders for i in range(5) for x in row[i + 1 :]]
        table = pd.DataFrame(orders).add_prefix("choice ")
        if rankings == "ranks":
            table = pd.DataFrame(
                {name: (orders == name).argmax(axis=1) + 1 for name in sorted(NAMES)}
            )
        table.insert(0, "id", range(1, len(table) + 1))
        table.insert(0, "who", [f"person {i}" for i in range(len(table))])
        P = sc.read_votes(saved(table, tmp_path, rng), rankings=rankings)
        assert P.to_frame().equals(sc.read_votes(pairs).to_frame())
        assert P.to_frame().equals(sc.read_preflib(orders.tolist()).to_frame())
