from pathlib import Path

import pytest

from secs_core import lessons
from secs_core.plots.style import new_figure

SECS = "06_secs_step_by_step"


def test_text_becomes_what_each_default_is():
    variables = {"delta": "1e-3", "sizes": "[40, 10, 40]", "seed": str(2**70 + 1), "mine": "1"}
    lessons.set_up(SECS, variables)
    assert variables == {"delta": 0.001, "sizes": [10, 40], "seed": 2**70 + 1, "mine": "1"}
    variables = {"datasets": "tshirts, 2020", "drop": 39, "letor_path": Path("x")}
    lessons.set_up("08_real_data_experiment", variables)
    assert variables == {"datasets": ["tshirts", "2020"], "drop": "39", "letor_path": Path("x")}


def test_only_a_change_that_can_alter_results_is_noticed(shown, tmp_path):
    def run(**variables):
        return shown(lambda: lessons.set_up(SECS, variables).figure(new_figure()[0], "f"))

    assert len(run(constant="0.5", t0=0.0, n_jobs=8, out_dir=tmp_path)) == 1
    notice, _figure, caption = (output["text/plain"] for output in run(constant=6))
    assert notice.startswith("This run has constant = 6 (default 0.5). The text describes")
    assert "text describes the defaults" in caption


def test_a_changed_value_stays_text(shown):
    [notice] = shown(lambda: lessons.set_up("01_start_here", {"dataset": "<b>$x$"}))
    assert "&lt;b&gt;$x$" in notice["text/html"] and "mathjax_ignore" in notice["text/html"]


@pytest.mark.parametrize("variables", [{"delta": "small"}, {"sizes": "[1, x]"}, {"sizes": "[1"}])
def test_a_bad_value_names_its_parameter(variables):
    with pytest.raises(ValueError, match=f"^{next(iter(variables))} takes a value like"):
        lessons.set_up(SECS, variables)


def test_a_choice_ignores_letter_case_and_lists_the_options():
    assert lessons.choose("families", ["P2", "p1", "P1"], ["p1", "p2"]) == ["p2", "p1"]
    with pytest.raises(ValueError, match="families can hold p1, p2, but not 'P3'"):
        lessons.choose("families", ["P3"], ["p1", "p2"])


def test_a_reader_is_told_which_claims_fail_and_the_run_goes_on(shown, monkeypatch):
    def check():
        costs = {"BR": 1}
        with lessons.claim("BR costs <b>2</b>"):
            assert costs["BR"] == 2
        with lessons.claim("BR costs 1"):
            assert costs["BR"] == 1
        with lessons.claim("SECS is free"):
            assert costs["SECS"] == 0

    monkeypatch.delenv("SECS_STRICT_CLAIMS", raising=False)
    false, unchecked = shown(check)
    assert "does not bear out a claim of the text: BR costs &lt;b&gt;2" in false["text/html"]
    assert "not be checked: SECS is free. The check met KeyError('SECS')" in unchecked["text/plain"]

    monkeypatch.setenv("SECS_STRICT_CLAIMS", "1")
    with pytest.raises(AssertionError, match="The text claims: BR costs <b>2"):
        check()
