"""How the report's sentences are shown, with users' labels kept as text."""

from collections.abc import Mapping, Sequence
from html import escape

from secs_core.markup import untypeset

_BAR = "border-left: 3px solid {}; padding-left: 1em; overflow-wrap: anywhere"
_FIGURE = "display: inline-block; vertical-align: top; width: 130px; margin: 4px"
_THUMBNAIL = "width: 120px; height: 90px; object-fit: contain; background: white"


class Finding:
    """Paragraphs of plain text, the first of which is the verdict.

    `warnings` come before them, and a `command` to copy after. The `reading` comes last on a page,
    and first in a terminal, where the end is what stays in view.
    `pictures` are data URIs by caption, which only HTML shows.
    """

    def __init__(
        self,
        *paragraphs: str,
        reading: Sequence[str] = (),
        warnings: Sequence[str] = (),
        command: str = "",
        pictures: Mapping[str, str] | None = None,
    ) -> None:
        self.paragraphs = [text for text in paragraphs if text]
        self.reading, self.command, self.pictures = reading, command, pictures or {}
        self.warnings = [f"Warning: the reader {warning}." for warning in warnings]

    def __repr__(self) -> str:
        lines = [*self.reading, *self.warnings]
        if lines:
            lines.append("")
        lines += self.paragraphs
        if self.command:
            lines.append(f"    {self.command}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        texts = list(map(escape, self.paragraphs))
        body = "".join(f"<p>{text if i else f'<b>{text}</b>'}</p>" for i, text in enumerate(texts))
        for caption, uri in self.pictures.items():
            picture = f'<img src="{escape(uri)}" alt="" style="{_THUMBNAIL}">'
            body += (
                f'<figure style="{_FIGURE}">{picture}<br><small>{escape(caption)}</small></figure>'
            )
        if self.command:
            body += f'<pre style="white-space: pre-wrap">{escape(self.command)}</pre>'
        blocks = {
            "#d55e00": "".join(f"<p><b>{escape(text)}</b></p>" for text in self.warnings),
            "#de8f05": body,
            "#949494": f"<p>{'<br>'.join(map(escape, self.reading))}</p>" if self.reading else "",
        }
        return "".join(
            untypeset(html, _BAR.format(colour)) for colour, html in blocks.items() if html
        )
