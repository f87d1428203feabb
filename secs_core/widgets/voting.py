"""A widget in which a person answers a study's questions."""

import secrets
from collections.abc import Callable, Mapping
from functools import partial
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import display

from secs_core.markup import short_labels, untypeset
from secs_core.studies.question import Progress, Question
from secs_core.studies.reservations import PATIENCE
from secs_core.studies.study import Study
from secs_core.widgets.cards import cards
from secs_core.widgets.live import LiveView

_STANDINGS_ROWS = 20
_LABEL_WIDTH = 60
_NEXT = "Next person"
_OTHER_TAB = (
    "Not counted: this booth was last used in another tab, or before a reload. If that was you, "
    "click again. If not, run this cell again in your own tab, to get a booth of your own."
)
# New buttons ignore the mouse while they fade in, or the second half of a double click
# would answer a question that nobody has read.
_STYLE = """<style>
@keyframes secs-arrive { from { opacity: 0.2; pointer-events: none } to { pointer-events: none } }
.secs-booth button { animation: secs-arrive 0.4s }
.secs-booth .widget-html-content { line-height: 1.5; min-width: 0 }
.secs-booth td, .secs-booth th { padding: 1px 16px 1px 0; text-align: left }
</style>"""
_WARNING = (
    "border-left: 4px solid #d55e00; background: #d55e0022; padding: 2px 8px; font-weight: bold"
)


class Notice(NamedTuple):
    text: str
    went_well: bool = True

    def html(self) -> str:
        if self.went_well:
            return untypeset(f"✓ {escape(self.text)}", "padding: 2px 12px")
        return untypeset(f"✗ {escape(self.text)}", _WARNING)


class VotingBooth(LiveView):
    """Two items side by side, with buttons to vote and undo, above the live standings.

    One person uses it at a time. The button Next person passes it on to someone new.

    Parameters
    ----------
    study
        Each click is stored in it at once.
    show
        What to show in place of each label: a text, the `Path` of an image file, or its bytes.
        By default the labels themselves are shown.
    prompt
        The question above the pair.
    standings
        False hides the standings, which could sway a voter.
    voter
        The name that is stored with the first person's votes. By default one is made up.
    patience
        After this many seconds with no vote, the person's questions may go to another voter.
    """

    kind = "voting booth"

    def __init__(
        self,
        study: Study,
        show: Mapping[Any, str | Path | bytes] | None = None,
        *,
        prompt: str = "Which is better?",
        standings: bool = True,
        voter: str | None = None,
        patience: float = PATIENCE,
    ) -> None:
        self._study, self._prompt, self._with_standings = study, prompt, standings
        self._voter = _new_name() if voter is None else voter
        self._patience = patience
        self._cards, self._names = (
            cards(study.labels, show),
            short_labels(study.labels, _LABEL_WIDTH),
        )
        self._may_undo = True
        self._tab: str | None = None  # the browser tab in which this person last clicked
        self._pair, self._notice, self._table = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._buttons = widgets.HBox(layout={"justify_content": "center", "flex_flow": "row wrap"})
        self._notice.add_class("secs-notice")
        self.view = widgets.VBox(
            [widgets.HTML(_STYLE), self._pair, self._buttons, self._notice, self._table],
            layout={"max_width": "760px"},
        )
        self.view.add_class("secs-booth")
        self._refresh()

    def _vote(self, question: Question, winner: str | None) -> Notice:
        if not self._study.tell(question, winner):
            return Notice("Not counted: that pair has an answer, or went to someone else.", False)
        self._may_undo = True
        choice = {question.left: "left", question.right: "right", None: "no preference"}[winner]
        return Notice(f"Recorded: {choice}.")

    def _undo(self, question: Question, side: str) -> Notice:
        if self._study.undo(question) is None:
            self._may_undo = False
            return Notice("That vote can no longer be taken back: the study has moved on.", False)
        choice = "no preference" if side == "tie" else side
        return Notice(f"Your vote on this pair, {choice}, was taken back.")

    def _next_person(self) -> Notice:
        if self._study.progress(self._voter).has_begun:
            self._study.ask(self._voter, patience=0)  # frees what they have left undone
        self._voter, self._tab = _new_name(), None
        return Notice("Ready for the next person.")

    def _click(self, action: Callable[[], Notice], button: widgets.Button) -> None:
        if button not in self._buttons.children:
            return
        # Every tab that shows a booth shows the same one, so this may be a second person.
        tab, self._tab = self._tab, _browser_tab()
        if tab not in (None, self._tab) and button.description != _NEXT:
            self._notice.value = Notice(_OTHER_TAB, False).html()
            return
        # Jupyter would send an error to a log that the voter never sees.
        try:
            notice = action()
            self._refresh(focus=button.description)
        except (OSError, ValueError) as error:
            notice = Notice(f"Something went wrong: {error}", False)
        self._notice.value = notice.html()

    def _refresh(self, focus: str | None = None) -> None:
        question = self._study.ask(self._voter, patience=self._patience)
        progress, ended = self._study.progress(self._voter), self._study.ended
        is_waiting = not (question or ended or self._study.algorithm.uses_sheets)
        if is_waiting and not focus:
            # A new booth often replaces the one that has this pair, as when its cell is rerun.
            question = self._study.ask()
        self._pair.value = untypeset(self._pair_html(question, progress, ended))
        self._table.value = untypeset(self._standings_html(ended))

        actions: dict[str, Callable[[], Notice] | None] = {}
        if question:
            choices = {"Left": question.left, "No preference": None, "Right": question.right}
            actions = {name: partial(self._vote, question, pick) for name, pick in choices.items()}
        elif is_waiting:
            actions["Check again"] = partial(Notice, "Checked.")
        may_undo = self._may_undo and progress.votes
        actions["Undo"] = partial(self._undo, *progress.votes[-1]) if may_undo else None
        if not ended:
            actions[_NEXT] = self._next_person
        # Each question gets its own buttons, so a click that waited on a busy kernel
        # cannot land on the next one.
        old = self._buttons.children
        new = {name: self._button(name, action) for name, action in actions.items()}
        self._buttons.children = list(new.values())
        for button in old:
            for part in (button.layout, button.style, button):
                part.close()
        if focus and question:  # otherwise one more key press would be an Undo
            same = None if focus == _NEXT else new.get(focus)
            (same if same and not same.disabled else self._buttons.children[0]).focus()

    def _button(self, name: str, action: Callable[[], Notice] | None) -> widgets.Button:
        button = widgets.Button(
            description=name,
            button_style="" if name in ("Undo", _NEXT) else "primary",
            disabled=action is None,
            layout={"width": "125px"},
        )
        if action:
            button.on_click(partial(self._click, action))
        return button

    def _pair_html(self, question: Question | None, progress: Progress, ended: bool) -> str:
        result, shown = self._study.result(), []
        count = f"Answers so far: {result.duels:,}"
        if question:
            title, shown = self._prompt, [question.left, question.right]
            title += "" if question.input is None else f" The input is: {question.input}"
            if progress.total:
                count = f"{len(progress.votes) + 1} of {progress.total}. {count}"
        elif ended:
            title, shown = "The study has ended.", [result.label] if result.label else []
        elif progress.was_replaced:
            title = "You were away for a while, so your turn has gone to someone else."
        elif progress.total:
            title = "That was your last choice. Thank you."
        else:
            title = "No pair is free just now."
        row = "".join(self._cards[label] for label in shown)
        return (
            f"<p><b>{escape(title)}</b><br>{count}.</p>"
            f'<div style="display: flex; gap: 12px; margin: 8px 0">{row}</div>'
        )

    def _standings_html(self, ended: bool) -> str:
        verdict = f"<p>{escape(self._study.result().summary)}</p>"
        if not self._with_standings:
            return verdict if ended else ""
        shown = ["rank", "estimate", "wins", "ties", "losses"]
        table = self._study.standings()[shown].rename(index=self._names).reset_index()
        top = table.head(_STANDINGS_ROWS).to_html(
            index=False, border=0, na_rep="–", float_format="{:.2f}".format
        )
        hidden = len(table) - _STANDINGS_ROWS
        more = f"<p>And {hidden:,} more.</p>" if hidden > 0 else ""
        return f"{top}{more}{verdict}"

    def _show_still(self) -> None:
        still = {
            "text/html": self._pair.value + self._table.value,
            "text/plain": "<a pair of items>",
        }
        display(still, raw=True)


def _new_name() -> str:
    return f"booth-{secrets.token_hex(4)}"


def _browser_tab() -> str | None:
    """The name that Jupyter gives the connection whose message is being handled."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel.get_parent()["header"]["session"] if kernel else None
