"""The answers pass, and each plausible slip in them is caught and explained."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pytest

from secs_core import algorithms
from secs_core.cli import batch
from secs_core.cli.course import find_notebooks
from secs_core.lessons import check
from secs_core.lessons.questions import QUESTIONS

PAGE = (Path(__file__).parents[2] / "docs" / "homework-answers.md").read_text("utf-8")
ANSWERS = {
    name: code for code, name in re.findall(r"```python\n(def (\w+).*?)```", PAGE, re.DOTALL)
}
OTHERS = "[j for j in range(n) if j != i]"
LEADER = "max(active, key=lambda a: p_hat[a].sum())"
SLIPS = [
    ("pull", OTHERS, "n", "duelled itself"),
    ("pull", OTHERS, "[j for j in range(n - 1) if j != i]", "equally likely"),
    ("pull", OTHERS, "[j for j in range(1, n + 1) if j != i]", "arms are 0 to 4"),
    ("pull", f"rng.choice({OTHERS})", "(i + 1) % n", "equally likely"),
    ("pull", "duel(i, opponent)", "duel(opponent, i)", "True if a wins"),
    ("pull", "int(duel(i, opponent))", f"np.mean([duel(i, j) for j in {OTHERS}])", "one duel"),
    ("pull", "return ", "", "`return` missing"),
    ("borda_reduction", "2 * width", "width", "two widths"),
    ("borda_reduction", "np.log(", "np.log2(", "Check the width"),
    ("borda_reduction", "/ delta", "/ 0.1", "delta that it is given"),
    ("borda_reduction", "4 * n", "4 * len(active)", "keep n"),
    ("borda_reduction", "for i in active:", "for i in range(n):", "not be pulled again"),
    ("borda_reduction", "return active[0]", "return active", "number of the arm"),
    ("borda_reduction", "t**2", "t", "Check the width"),
    ("borda_reduction", "active = [i", "kept = [i", "had not stopped"),
    ("borda_reduction", "[0] * n", "[]", "raised IndexError"),
    ("partial_gap", "2 * (p_hat[i, j] - 1 / 2) + ", "", "head-to-head term missing"),
    ("partial_gap", "2 * (p", "(p", "twice"),
    ("partial_gap", "2 * (p_hat[i, j] - 1 / 2)", "p_hat[i, j] - p_hat[j, i]", "add up to 1"),
    ("partial_gap", " - 1 / 2", "", "Subtract 1/2"),
    ("partial_gap", "key=abs, ", "", "whatever its sign"),
    ("partial_gap", "sum(telling)", "sum(map(abs, telling))", "with its sign"),
    ("partial_gap", ", reverse=True", "", "smallest"),
    ("partial_gap", "[:k]", "", "Only k"),
    ("partial_gap", "[:k]", "[:1]", "k = 2"),
    ("partial_gap", " if o not in (i, j)", "", "not among the opponents"),
    ("partial_gap", "    return ", "    p_hat[i] -= p_hat[j]\n    return ", "changed p_hat"),
    ("partial_gap", "return ", "", "`return` missing"),
    ("condition_1", "{j for", "{i for", "removes j, not i"),
    ("condition_1", "(k + 1)", "k", "threshold"),
    ("condition_1", "(k + 1)", "2", "in the threshold"),
    ("condition_1", "c * ", "", "threshold"),
    ("condition_1", "c * ", "0.5 * ", "the c that it is given"),
    ("condition_1", "i != j", "i < j", "both ways round"),
    ("condition_1", "> bar", "> bar > partial_gap(p_hat, j, i, k)", "both partial gaps"),
    ("condition_1", "return {", "return set(active) - {", "those that stay"),
    ("condition_1", "j in active", "j in range(5)", "Only an active arm can be removed"),
    ("condition_1", "i in active", "i in range(5)", "has been eliminated"),
    ("condition_1", "i in active", f"i in [{LEADER}]", "Any active arm"),
    ("condition_1", "j, k)", "j, 1)", "Pass k on"),
    ("stake", "1 + sum", "sum", "Add 1"),
    ("stake", "(1 + sum(x**2 for x in past))", "len(past)", "Is that the mean"),
    ("stake", "sum(x**2 for x in past)", "sum(past) ** 2", "Square each"),
    ("stake", "max(kelly, 0)", "kelly", "negative stake"),
    ("stake", "1 / 2", "1", "more than half"),
    ("bet_against", "[:t]", "[: t + 1]", "its own round"),
    ("bet_against", "[:t]", "", "the whole list"),
    ("bet_against", "[:t]", "[t - 1 : t]", "all the earlier rounds"),
    ("bet_against", "wealth = 1", "wealth, differences = 1, [x for x in differences if x]", "of 0"),
    ("bet_against", "enumerate(differences)", "enumerate(differences[:-1])", "the last one too"),
    ("bet_against", "t + 1", "True", "number of rounds"),
    ("bet_against", "t + 1", "t", "Count the rounds from 1"),
    ("bet_against", "*= 1 +", "+=", "Multiply"),
    ("bet_against", "1 / delta", "delta", "not delta"),
    ("bet_against", "1 / delta", "np.log(1 / delta)", "logarithm"),
    ("bet_against", "1 / delta", "10", "given delta"),
    ("bet_against", "if wealth", "if t + 1 == len(differences) and wealth", "after every round"),
    ("bet_against", "return None", "return 0", "return None"),
]


def functions(**replaced):
    exec("\n".join((ANSWERS | replaced).values()), namespace := {"np": np})
    return namespace


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_answer_passes(name):
    assert check(functions()[name]), check(functions()[name])


@pytest.mark.parametrize(("name", "right", "wrong", "advice"), SLIPS)
def test_a_slip_fails_and_is_explained(name, right, wrong, advice):
    assert ANSWERS[name].count(right) == 1
    mark = check(functions(**{name: ANSWERS[name].replace(right, wrong)})[name])
    assert not mark and mark.status == "wrong" and re.search(advice, mark.advice), mark


@pytest.mark.parametrize(
    ("name", "mine", "theirs"),
    [
        ("pull", "int(duel(i, opponent))", "not duel(opponent, i)"),
        ("borda_reduction", "active[0]", "np.int64(active[0])"),
        ("condition_1", "return {", "return sorted({"),
        ("condition_1", "return {", "return frozenset({"),
        ("stake", "min(max(kelly, 0), 1 / 2)", "np.clip(kelly, 0, 0.5)"),
    ],
)
def test_another_right_answer_passes(name, mine, theirs):
    code = ANSWERS[name].replace(mine, theirs) + ")" * theirs.endswith("({")
    assert check(functions(**{name: code.replace("}\n)", "})")})[name])


def test_the_answer_is_the_librarys_partial_gap():
    wins, answer = np.random.default_rng(0).uniform(0, 10, (7, 7)), functions()["partial_gap"]
    for k in range(1, 6):
        assert answer(wins / 10, 2, 5, k) == pytest.approx(
            algorithms.partial_gap(wins, 70, 2, 5, k)
        )


def test_a_right_answer_is_not_blamed_for_the_function_that_it_calls():
    for name, earlier in ("condition_1", "partial_gap"), ("bet_against", "stake"):
        mark = check(functions(**{earlier: f"def {earlier}(*_):\n    return 0"})[name])
        assert not mark and mark.advice.startswith(f"Mend {earlier} first")


def test_a_blank_is_named_even_when_another_function_calls_it():
    blank = functions(stake="def stake(past):\n    raise NotImplementedError")
    mark = check(blank["bet_against"])
    assert not mark and mark.status == "not started" and mark.advice.endswith("in stake.")
    with pytest.raises(ValueError, match="one of the functions pull, "):
        check(len)


@pytest.mark.slow
def test_the_notebook_is_blank_and_runs_with_the_answers(tmp_path):
    [path] = find_notebooks(["homework"])
    notebook, blanks = batch.read_notebook(path), []
    for cell in notebook.cells:
        if cell.cell_type == "code" and "NotImplementedError" in cell.source:
            blanks.append(name := re.match(r"def (\w+)", cell.source)[1])
            assert cell.source.splitlines()[0] == ANSWERS[name].splitlines()[0]
            cell.source = f"{ANSWERS[name]}\nlessons.check({name})"
    assert blanks == list(QUESTIONS)
    nbformat.write(notebook, tmp_path / "in.ipynb")
    done = batch.run_notebook(
        tmp_path / "in.ipynb", tmp_path / "out.ipynb", {"out_dir": str(tmp_path)}
    )
    printed = "".join(o.get("text", "") for cell in done.cells for o in cell.get("outputs", []))
    assert (tmp_path / "marks.csv").read_text().count("passed") == 6
    assert "Right in 20 of 20" in printed and "decoy: right in 0 of 20" in printed
    assert int(re.search(r"P1: right in (\d+)", printed)[1]) >= 18
    strong, equal = map(int, re.findall(r"removed in (\d+) of 200", printed))
    assert strong > 190 and equal <= 20
