from matplotlib.colors import to_hex

import secs_core as sc
from secs_core.algorithms.secs.recording import record_run
from secs_core.plots import style, wealth_figure
from secs_core.plots.alpha import draw_alpha_curves
from secs_core.plots.runs import run_figure


def colours(axes):
    """Each named line's colour, by the role that starts its label."""
    return {line.get_label().split(":")[0]: to_hex(line.get_color()) for line in axes.lines}


def test_no_two_concepts_share_a_colour():
    used = [*style.COLOURS.values(), style.WINNER, style.RIVAL, style.GREY]
    assert len(set(used)) == len(used)


def test_the_best_two_arms_keep_their_colours_from_figure_to_figure():
    P = sc.p1(4, 0.25)
    for figure in wealth_figure(P), run_figure(record_run(P, sc.SECS(1), max_rounds=100)):
        seen = colours(figure.axes[0])
        assert (seen["Borda winner"], seen["runner-up"]) == (style.WINNER, style.RIVAL)
    _, axes = style.new_figure()
    draw_alpha_curves(axes, P)
    assert colours(axes)["runner-up"] == style.RIVAL


def test_other_algorithms_are_told_apart_and_a_baseline_keeps_its_style():
    styles = style.algorithm_styles(["mine", "savage", "BR", "rucb", *map(str, range(20))])
    assert len({tuple(pair.values()) for pair in styles.values()}) == 24
    assert len({pair["color"] for pair in list(styles.values())[:8]}) == 8
    assert styles["savage"] == style.algorithm_styles(["savage"])["savage"]
