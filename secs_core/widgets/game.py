"""A game: find the best of five hidden arms, and then see what the algorithms would have spent."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import ipywidgets as widgets
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from secs_core.algorithms.betting import Betting
from secs_core.algorithms.secs import SECS, BordaReduction
from secs_core.experiments.trials import run_trials
from secs_core.markup import table_html
from secs_core.maths.checks import error_probability, whole_number
from secs_core.maths.matrix import PreferenceMatrix
from secs_core.maths.winners import borda_gaps, borda_scores, borda_winner
from secs_core.plots.comparison import trials_figure
from secs_core.plots.matrices import matrix_figure
from secs_core.plots.style import to_png
from secs_core.widgets.live import LiveView

ARMS = "ABCDE"
GAPS = 0.06, 0.12  # the runner-up's: more than a glance can settle, less than a chore
TRIALS = 20


def hidden_arms(rng: np.random.Generator) -> PreferenceMatrix:
    """Five arms of random strength, each with good and bad opponents of its own."""
    while True:
        odds = rng.normal(0, 0.5, (len(ARMS), 1)) + rng.normal(0, 0.35, (len(ARMS), len(ARMS)))
        P = PreferenceMatrix(1 / (1 + np.exp(odds.T - odds)), list(ARMS))
        if GAPS[0] <= np.sort(borda_gaps(P))[1] <= GAPS[1]:
            return P


class Game(LiveView):
    """Buttons that hold duels and declare a winner. Only a `seed` makes the games repeat."""

    kind = "game"

    def __init__(self, seed: int | None = None, delta: float = 0.1) -> None:
        self._seeds = np.random.SeedSequence(
            None if seed is None else whole_number("seed", seed, 0)
        )
        self._delta = error_probability(delta)
        self._repeats = widgets.ToggleButtons(
            options=[1, 10, 100], value=10, style={"button_width": "64px"}
        )
        pairs = [
            _button(f"{ARMS[i]} v {ARMS[j]}", partial(self._duel, i, j), "primary")
            for i, j in combinations(range(len(ARMS)), 2)
        ]
        claims = [
            _button(f"{name} is best", partial(self._declare, i), "success")
            for i, name in enumerate(ARMS)
        ]
        self._moves = widgets.VBox(
            [
                _row("Duels a click", self._repeats),
                _row("Choose a pair", *pairs),
                _row("When you are sure", *claims),
            ]
        )
        self._news, self._record, self._truth = widgets.HTML(), widgets.HTML(), widgets.VBox()
        self._record.add_class("jp-RenderedHTMLCommon")  # JupyterLab's style for tables
        self._again = _button("New game", self._start)
        # "New game" is on top, so that the game stays in view when the pictures below it go.
        parts = [self._moves, self._again, self._news, self._record, self._truth]
        self.view = widgets.VBox(parts, layout={"align_items": "flex-start"})
        self.view.add_class("secs-game")
        self._start()

    def _start(self) -> None:
        self._rng = np.random.default_rng(self._seeds.spawn(1)[0])
        self._P = hidden_arms(self._rng)
        self._wins = np.zeros((len(ARMS), len(ARMS)), int)
        self._truth.children = []
        self._tell("Five arms are hidden. Choose a pair, and they duel.")

    def _duel(self, i: int, j: int) -> None:
        if self._truth.children:  # a click that was on its way when the game ended
            return
        times = self._repeats.value
        won = self._rng.binomial(times, self._P[i, j])
        self._wins[[i, j], [j, i]] += won, times - won
        self._tell(f"{ARMS[i]} won {won}, and {ARMS[j]} won {times - won}.")

    def _declare(self, choice: int) -> None:
        if self._truth.children:
            return
        P, delta, spent = self._P, self._delta, self._wins.sum()
        best, scores = borda_winner(P), borda_scores(P)
        algorithms = BordaReduction(delta), SECS(len(P) - 2, delta=delta), Betting(delta)
        runs = {a.name: run_trials(P, a, TRIALS, progress=False) for a in algorithms}
        self._truth.children = [
            _image(matrix_figure(P, "The truth")),
            _image(trials_figure(runs, "What three algorithms spend", {"you": spent})),
        ]
        verdict = f"<b>{'Right' if choice == best else 'Wrong'}: {ARMS[best]} is best.</b>"
        verdict += f" It beats a random other arm {scores[best]:.0%} of the time"
        verdict += "." if choice == best else f", and {ARMS[choice]} does {scores[choice]:.0%}."
        means = ", ".join(f"{name} {run['duels'].mean():,.0f}" for name, run in runs.items())
        bill = "1 duel" if spent == 1 else f"{spent:,} duels"
        self._tell(
            f"{verdict}<br>You spent {bill}. Allowed a {100 * delta:g}% chance of a wrong "
            f"answer, the algorithms of this course spend on average: {means}."
        )

    def _tell(self, news: str) -> None:
        over = bool(self._truth.children)
        self._moves.layout.display = "none" if over else None
        self._again.layout.display = None if over else "none"
        self._news.value = f'<p style="line-height: 1.5">{news}</p>'
        wins, arms = self._wins, range(len(ARMS))
        cells = [["" if i == j else f"{wins[i, j]}–{wins[j, i]}" for j in arms] for i in arms]
        record = pd.DataFrame(cells, list(ARMS), [f"against {name}" for name in ARMS])
        caption = f"Duels so far: {wins.sum():,}. Each row has one arm's wins and losses."
        self._record.value = table_html(record, caption, border=0)

    def _show_still(self) -> None:
        display({"text/html": self._record.value, "text/plain": "<five hidden arms>"}, raw=True)


def _button(text: str, action: Callable[[], None], style: str = "") -> widgets.Button:
    button = widgets.Button(description=text, button_style=style, layout={"width": "auto"})
    button.on_click(lambda _: action())
    return button


def _row(label: str, *controls: widgets.Widget) -> widgets.HBox:
    name = widgets.Label(label, layout={"width": "130px"})
    return widgets.HBox([name, *controls], layout={"flex_flow": "row wrap"})


def _image(figure: Figure) -> widgets.Image:
    return widgets.Image(value=to_png(figure), layout={"max_width": "100%"})
