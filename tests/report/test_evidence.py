import numpy as np
import pandas as pd
import pytest

import secs_core as sc
from secs_core.report import load_evidence, ranking_figure, readable, short_answer

FILES = {
    "votes": "A title\nwinner;loser\n1;2\n1;2\n1;2\n2;1\n",
    "matrix": "0.5 0.75\n0.25 0.5\n",
    "preflib": "# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n3: 1,2\n1: 2,1\n",
    "letor": "1 qid:1 1:1 2:1\n0 qid:1 1:0 2:0\n0 qid:1 1:0 2:2\n",
}


@pytest.mark.parametrize("kind", FILES)
def test_the_contents_choose_the_reader(tmp_path, kind):
    (tmp_path / "data.txt").write_text(FILES[kind])
    evidence = load_evidence(tmp_path / "data.txt")
    assert (evidence.kind, evidence.P[0, 1]) == (kind, 0.75)


def test_options_may_arrive_as_text_and_warnings_are_kept(tmp_path):
    (tmp_path / "data.csv").write_text("won,lost\n1,2\n2,3\n3,3\n")
    evidence = load_evidence(tmp_path / "data.csv", "", "{winner: won, loser: lost, fill: 0.5}")
    assert evidence.P[0].tolist() == [0.5, 1, 0.5]
    assert "an item and itself" in evidence.warnings[0]


def test_an_option_of_another_reader_is_refused(tmp_path):
    (tmp_path / "data.txt").write_text(FILES["matrix"])
    with pytest.raises(ValueError, match="`unranked=` does not apply to a matrix"):
        load_evidence(tmp_path / "data.txt", options={"unranked": "last"})


def test_a_study_gives_its_own_verdict_and_its_export_defers_to_it(tmp_path):
    study = sc.Study(list("cabd"), sc.Betting(tolerance=0.3), tmp_path / "any name", seed=0)
    result = study.run(lambda *pair: None if {*pair} == {"a", "b"} else min(pair))
    study.export(tmp_path / "votes.csv")
    evidence = load_evidence(tmp_path / "any name")
    assert " ".join(short_answer(evidence).paragraphs[:2]) == result.summary
    table = evidence.ranking().set_index("item")
    assert table.index[0] == result.label and table["could be best"][["a", "b"]].all()
    assert "Trust the study's own verdict" in repr(
        short_answer(load_evidence(tmp_path / "votes.csv"))
    )


@pytest.mark.parametrize("budget, advice", [(50, "go on with the study"), (5000, "no more votes")])
def test_a_study_of_the_top_two_shows_its_ranges_of_ranks(tmp_path, budget, advice):
    study = sc.Study(list("cabd"), sc.Ranking(top=2), tmp_path / "s.db", seed=0)
    study.run(lambda *pair: None if {*pair} == {"a", "b"} else min(pair), budget)
    evidence = load_evidence(tmp_path / "s.db")
    [ranks] = ranking_figure(evidence.ranking()).axes[0].child_axes
    assert [x.get_text() for x in ranks.get_yticklabels()] == list(study.standings()["rank"])
    assert advice in repr(short_answer(evidence))


def survey_of(sources, path, top):
    """Graded verdicts from twelve sources, the last of whom stops part way."""
    items, rng = list("cabd"), np.random.default_rng(0)
    inputs = [f"text {i}" for i in range(12)] if sources == "input" else None
    study = sc.Study(items, sc.Survey(top=top), path, seed=0, inputs=inputs)
    for answer in range(69):
        question = study.ask(None if inputs else f"person {answer // 6}")
        study.tell(question, rng.uniform(0, 0.5) + 0.5 * (question.left < question.right))
    return study


@pytest.mark.parametrize("top", [1, None])
@pytest.mark.parametrize("sources", ["voter", "input"])
def test_a_survey_is_reported_in_its_own_words_and_order(tmp_path, sources, top):
    study = survey_of(sources, tmp_path / "s.db", top)
    result, evidence = study.result(), load_evidence(tmp_path / "s.db")
    assert " ".join(short_answer(evidence).paragraphs[:2]) == result.summary
    shown = readable(evidence.ranking())
    assert list(shown["item"]) == [result.labels[arm] for arm in result.order]
    assert shown[["wins", "ties", "losses"]].to_numpy().sum() == 2 * result.duels


@pytest.mark.parametrize("sources", ["voter", "input"])
def test_an_export_reads_back_with_its_sources_and_graded_verdicts(tmp_path, sources):
    study = survey_of(sources, tmp_path / "s.db", None)
    study.export(tmp_path / "votes.csv")
    votes = study.votes()
    won = pd.concat(
        [votes["share"][votes["left"] == "a"], 1 - votes["share"][votes["right"] == "a"]]
    )
    P = sc.read_votes(tmp_path / "votes.csv")
    assert (np.asarray(P) * P.counts)[P.index("a")].sum() == pytest.approx(won.sum())
    assert f"69 comparisons from 12 {sources}s" in sc.analyse(P).summary
