"""Real judges repeat themselves, dawdle and leave, and a survey still errs within its δ."""

import pytest
from error_rates import fails_at_most
from rooms import HAZARDS


@pytest.mark.slow
@pytest.mark.parametrize("misleads", HAZARDS)
def test_a_survey_errs_within_delta(misleads):
    assert fails_at_most(0.1, misleads, runs=40)
