"""Controls, and figures that follow them, which leave a still copy in the saved notebook."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import ipywidgets as widgets
from IPython.display import display
from matplotlib.figure import Figure

from secs_core.plots.gallery import show_png
from secs_core.plots.style import literal, new_figure, to_png

# A widget dies with its kernel, and JupyterLab then prints an error in its place. So three
# outputs follow each other: this note, the widget and the still. The style shows either the
# widget or the other two. Where styles are ignored, as in an untrusted notebook, the widget is too.
_OUTPUT, _AWAKE = ".jp-OutputArea-child", ".secs-live:not(.jupyter-widgets-disconnected)"
_NOTE = "This is a still picture. To wake its controls in JupyterLab, choose Run ▸ Run All Cells."
_STYLE = f"""<style>
{_OUTPUT}:has(.secs-asleep) + {_OUTPUT}:not(:has({_AWAKE})),
{_OUTPUT}:has(.secs-asleep):has(+ {_OUTPUT} {_AWAKE}),
{_OUTPUT}:has({_AWAKE}) + {_OUTPUT} {{ display: none }}
</style>"""


class LiveView(ABC):
    """Displays `view` while its kernel runs, and otherwise a still and how to wake it."""

    view: widgets.Box
    kind: str

    @abstractmethod
    def _show_still(self) -> None:
        """Display one output that needs no kernel."""

    def _ipython_display_(self) -> None:
        self.view.add_class("secs-live")
        note = f'<p class="secs-asleep"><i>{_NOTE}</i></p>{_STYLE}'
        display({"text/html": note, "text/plain": _NOTE}, raw=True)
        without_widgets = {"text/html": "<span></span>", "text/plain": f"<{self.kind}>"}
        display(self.view._repr_mimebundle_() | without_widgets, raw=True)
        self._show_still()


class Explorer(LiveView):
    """Shows `draw(**values)`, where each keyword names a control and gets its value.

    A ValueError from `draw` becomes a plain message in place of the picture. `extras` are
    widgets to show beside the controls, such as a play button that is linked to a slider.
    `ipywidgets.interact` is avoided because it hides errors from papermill and nbval.
    """

    def __init__(
        self,
        name: str,
        draw: Callable[..., Figure],
        extras: Sequence[widgets.Widget] = (),
        **controls: widgets.ValueWidget,
    ) -> None:
        self.name, self.draw, self.controls = name, draw, controls
        self.kind = f"explorer: {name}"
        self.image = widgets.Image(layout={"max_width": "100%"})
        self._redraw()
        for control in controls.values():
            control.style.description_width = "initial"
            if control.has_trait("continuous_update"):
                control.continuous_update = False
            control.observe(self._redraw, names="value")
        panel = widgets.HBox([*extras, *controls.values()], layout={"flex_flow": "row wrap"})
        self.view = widgets.VBox([panel, self.image], layout={"align_items": "flex-start"})
        self.view.add_class("secs-explorer")

    def _redraw(self, _change: object = None) -> None:
        try:
            figure = self.draw(**{key: control.value for key, control in self.controls.items()})
        except ValueError as error:
            figure, axes = new_figure(size=(7, 1.5), alt=str(error))
            axes.axis("off")
            axes.text(0, 0.5, literal(textwrap.fill(str(error), 85)), va="center")
        self.image.value, self._alt = to_png(figure), figure.get_label() or self.name

    def _show_still(self) -> None:
        show_png(self.image.value, self._alt)
