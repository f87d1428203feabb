"""The premises of Betting's proofs, checked exactly, and the compiled rule against its oracle."""

import copy
import itertools

import numpy as np
import pytest
from betting_rounds import plan_of, play, random_matrix
from scipy.stats import ks_2samp

import secs_core as sc
from secs_core.algorithms.betting import bets
from secs_core.algorithms.betting.plain import PlainBetting, log_factor
from secs_core.algorithms.betting.questions import draw_round, record
from secs_core.algorithms.betting.state import log_goals
from secs_core.experiments.simulation import run_to_end
from secs_core.maths.generators import from_scores, ring

BETS = ["log_wealth", "log_high", "log_low"]


def reachable_states(n, sure, steered):
    """A rule at up to ten rounds of one run, with the matrix."""
    rng = np.random.default_rng([n, int(10 * sure), steered])
    P, rule = random_matrix(n, rng, sure), sc.Betting(0.01).start(n)
    if steered:
        rule.steer(40 * np.asarray(P).T)
    while len(rule.survivors) > 1 and rule.duels < 5000:
        if rule.rounds in (0, 1, 3, 8, 15, 25, 40, 60, 90, 130):
            yield rule, P
        play(rule, P, rng, ties=0.1 * (sure == 0))


def every_answer(rule, P):
    """Each pair and outcome of one question: its chance, and each bet's factor, as compiled."""
    design = rule.design
    for a, b in zip(*np.nonzero(np.triu(design)), strict=True):
        tie = min(P[a, b], P[b, a])  # any chance of a tie that keeps the mean would do
        for outcome, chance in enumerate([P[a, b] - tie / 2, tie, P[b, a] - tie / 2]):
            after = copy.deepcopy(rule.state)
            record(after, a, b, *(int(outcome == k) for k in range(3)))
            bets.pay_wealths(after, 1)
            bets.pay_score_bets(after, 1)
            logs = [after.accounts[bet] - rule.state.accounts[bet] for bet in BETS]
            yield design[a, b] * chance, np.exp(logs)


def rebate(backing, plan):
    """R of the theorem. The price is found afresh, from the equation that defines it."""
    total, n = 0.0, len(backing)
    for a, b in itertools.permutations(range(n), 2):
        if (weight := (backing[a] - backing[b]) / (n - 1)) > 0:
            size = weight / plan.design[a, b]
            price = np.roots([size, -1 - size, plan.predictions[a, b]]).real.min()
            total += weight * (price - 0.5)
    return total


@pytest.mark.parametrize("n", [2, 3, 4, 7])
@pytest.mark.parametrize("sure, steered", [(0, False), (0.7, False), (1, False), (0.5, True)])
def test_every_bet_has_exactly_the_mean_factor_of_the_theorem(n, sure, steered):
    unit, states = np.eye(n), 0
    for rule, P in reachable_states(n, sure, steered):
        plan, edges, states = plan_of(rule), sc.borda_scores(P) - 0.5, states + 1
        chances, factors = map(np.array, zip(*every_answer(rule, P), strict=True))
        assert chances.sum() == pytest.approx(1) and (factors > 0).all()
        for j, rival in plan.rivals.items():
            assert np.delete(plan.design[j], j).min() > 0
            assert plan.stakes[j] >= 0 and plan.score_stakes[j] > 0
            own = plan.score_stakes[j] * unit[j]
            for bet, backing in enumerate([plan.stakes[j] * (unit[rival] - unit[j]), own, -own]):
                mean, R, D = chances @ factors[:, bet, j], rebate(backing, plan), backing @ edges
                assert mean == pytest.approx(np.exp(R) * (1 + D - R), rel=1e-9)
                assert mean <= np.exp(D) * (1 + 1e-12)
    assert states


@pytest.mark.parametrize("sure", [0, 0.7])
def test_a_round_that_was_drawn_from_an_earlier_design_is_still_fair(sure):
    """Through `settle` itself. The bets are those of the plan, at the earlier chances."""
    unit, earlier, checked = np.eye(5), None, 0
    for rule, P in reachable_states(5, sure, False):
        design, earlier = earlier, rule.design
        if design is None:
            continue
        means, edges = np.zeros((3, 5)), sc.borda_scores(P) - 0.5
        for a, b in np.argwhere(design):
            after = copy.deepcopy(rule)
            after.settle(np.array([[a, b]]), np.ones(1), design)
            logs = [after.state.accounts[bet] - rule.state.accounts[bet] for bet in BETS]
            means += design[a, b] * P[a, b] * np.exp(logs)
        stakes = (after.state.entries["staked"] - rule.state.entries["staked"]).sum(axis=1)
        own = after.state.accounts["score_staked"] - rule.state.accounts["score_staked"]
        for j, rival in plan_of(rule).rivals.items():
            backings = [stakes[j] * (unit[rival] - unit[j]), own[j] * unit[j], -own[j] * unit[j]]
            plan, checked = plan_of(rule)._replace(design=design), checked + 1
            for mean, backing in zip(means[:, j], backings, strict=True):
                R = rebate(backing, plan)
                assert mean == pytest.approx(np.exp(R) * (1 + backing @ edges - R), rel=1e-7)
    assert checked > 10


def test_the_exact_check_reaches_states_with_arms_gone():
    assert any(2 <= len(rule.survivors) < 7 for rule, _ in reachable_states(7, 0.7, False))


@pytest.mark.parametrize("n", [2, 9, 2000])
@pytest.mark.parametrize("delta", [1e-12, 0.1, 0.9])
def test_the_goals_spend_delta_once(n, delta):
    wealth, high, low = np.exp(np.negative(log_goals(n, delta)))
    assert wealth + (n - 1) * high + low == pytest.approx(delta, rel=1e-9, abs=0)


@pytest.mark.parametrize("n", [2, 3, 6, 13])
@pytest.mark.parametrize("sure, tolerance", [(0, 0), (0, 0.1), (0.8, 0), (0.8, 0.3), (1, 0.9)])
def test_the_compiled_rule_takes_the_plain_rules_steps(n, sure, tolerance):
    rng = np.random.default_rng([n, int(10 * tolerance)])
    P, plain = random_matrix(n, rng, sure), PlainBetting(n, 0.1)
    rule = sc.Betting(0.1, tolerance).start(n)
    while plain.margin[plain.active].min() > tolerance and rule.duels < 20_000:
        assert list(rule.survivors) == plain.active
        plain.settle(*play(rule, P, rng, ties=0.1))
        for name in [*BETS, "floor", "ceiling"]:
            assert rule.state.accounts[name] == pytest.approx(getattr(plain, name), abs=1e-6)
        assert rule.margin == pytest.approx(plain.margin[rule.leader], abs=1e-6)
    assert rule.duels >= 20_000 or (rule.survivors == (rule.leader,) and rule.margin <= tolerance)


def test_each_bound_holds_until_its_bet_reaches_its_goal():
    """The step from Ville's inequality to the margin, with δ so large that some runs fail."""
    P, rng, missed = from_scores([0.1, 0.06, 0.05, 0]), np.random.default_rng(0), 0
    s = sc.borda_scores(P)
    for _ in range(40):
        rule, plain, lucky = sc.Betting(0.9).start(4), PlainBetting(4, 0.9), False
        while len(rule.survivors) > 1 and rule.duels < 1000:
            plain.settle(*play(rule, P, rng))
            drift = plain.score_staked * (s - 0.5)
            lucky |= plain.log_wealth[0] + plain.staked[0] @ (s[0] - s) >= plain.goal
            lucky |= (plain.log_high - drift)[1:].max() >= plain.high_goal
            lucky |= plain.log_low[0] + drift[0] >= plain.low_goal
            assert lucky or (0 in rule.survivors and s[0] - s[rule.leader] <= rule.margin)
        missed += s[0] - s[rule.leader] > rule.margin
    assert 0 < missed < 40


def test_a_bet_pays_the_prediction_over_the_price():
    plan, pair = plan_of(sc.Betting().start(2)), np.array([[0, 1]])
    win, loss = (np.exp(log_factor(np.array([50.0, 0]), plan, pair, np.array([z]))) for z in (1, 0))
    price = 0.5 + rebate([50.0, 0], plan) / 50
    assert win / loss == pytest.approx((0.5 / price) / (0.5 / (1 - price)))


@pytest.mark.parametrize("drawn_by", ["rule", "simulator"])
def test_questions_follow_the_design(drawn_by):
    P, rng = from_scores([0.3, 0.29, 0.2, 0, -0.1]), np.random.default_rng(0)
    rule = sc.Betting().start(5)
    while len(rule.survivors) > 3:
        play(rule, P, rng)
    design, counts = rule.design, []
    rule.state.run[0].questions = 12
    for _ in range(3000):
        state = copy.deepcopy(rule.state)
        if drawn_by == "rule":
            for a, b in rule.pairs(rng.random()):
                record(state, a, b, 1, 0, 0)
        else:
            draw_round(state, np.asarray(P), rng, 12)
        counts.append(state.entries["played"] - rule.state.entries["played"])
    assert (np.sum(counts, axis=(1, 2)) == 24).all()
    variance = 12 * design * (1 - design)
    assert (np.abs(np.mean(counts, axis=0) - 12 * design) <= 4 * np.sqrt(variance / 3000)).all()
    assert np.var(counts, axis=0) == pytest.approx(variance, rel=0.25)


@pytest.mark.parametrize(
    "P, tolerance", [(from_scores([0.25, 0.1, 0, 0, -0.2]), 0), (ring(5, 0.4, 0.3), 0.15)]
)
@pytest.mark.slow
def test_the_simulator_agrees_in_distribution_with_duel_by_duel(P, tolerance):
    def outcome(run):
        arms = run.state.accounts
        return run.duels, run.rounds, arms["log_wealth"][0], arms["floor"][1], arms["ceiling"][0]

    def slow_run(rng):
        rule = sc.Betting(0.1, tolerance).start(5)
        while len(rule.survivors) > 1:
            play(rule, P, rng)
        return outcome(rule)

    def fast_run(seed):
        return outcome(run_to_end(P, sc.Betting(0.1, tolerance), seed, 10**6))

    slow = [slow_run(np.random.default_rng([1, seed])) for seed in range(150)]
    assert ks_2samp(slow, [fast_run(seed) for seed in range(750)]).pvalue.min() > 0.001


@pytest.mark.parametrize("seed", range(40))
def test_extreme_matrices_and_old_votes_leave_every_number_finite(seed):
    rng = np.random.default_rng(seed)
    n, tolerance = int(rng.integers(2, 9)), rng.choice([0, 0.01, 0.6, 0.99])
    P, old = random_matrix(n, rng, sure=1), 1e9 * np.asarray(random_matrix(n, rng, sure=1))
    run = run_to_end(P, sc.Betting(1e-30, tolerance), seed, 10**12, wins=old if seed % 2 else None)
    assert all(np.isfinite(run.state.accounts[bet]).all() for bet in BETS)
    assert sc.borda_gaps(P)[run.leader] <= run.margin + 1e-12


def test_ties_are_outcomes_and_end_a_run_with_a_tolerance():
    study = sc.Study(["a", "b", "c"], sc.Betting(0.1, 0.2), seed=0)
    result = study.run(lambda left, right: None)
    assert result.winner is not None and 0 < result.margin <= 0.2
