"""The requests of voters and of the host. Nothing slow runs on the event loop."""

import asyncio
import hmac
import json
import logging
import re
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from tornado import web
from tornado.httpserver import HTTPServer
from tornado.iostream import StreamClosedError

from secs_core.experiments.verdict import verdict
from secs_core.markup import short_labels
from secs_core.studies.page.poll import Poll
from secs_core.studies.question import Question

MAX_BODY, MAX_HEADERS = 4096, 16384  # bytes
IDLE_SECONDS = 30
REFRESH_SECONDS = {"standings": 3, "wait": 3, "finished": 15, "replaced": 15}
MOST_ROWS = 200  # of the standings
POLICY = "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; form-action 'self'"
HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
FAILURES = {
    **dict.fromkeys(("left", "tie", "right"), "That vote was not stored."),
    "undo": "That vote can no longer be taken back.",
    "start": "Other voters have the last pairs of this round. Please try again in a moment.",
    "cookie": "Please allow cookies for this site, and reload. One cookie keeps your place.",
}


def make_server(poll: Poll) -> HTTPServer:
    """It has yet to be given its sockets."""
    routes: list[Any] = [(r"/(\w+)/?", _Page), (r"/(\w+)/(items|thumbnails)/([0-9]{1,4})", _Image)]
    application = web.Application(
        routes,
        poll=poll,
        # One thread takes the voters in turn, and another serves the standings.
        threads={is_voter: ThreadPoolExecutor(1) for is_voter in (True, False)},
        default_handler_class=_Handler,
        template_path=str(Path(__file__).parent),
        template_whitespace="all",
        cookie_secret=poll.secret("signatures"),
        log_function=lambda _: None,  # addresses hold the secret
    )
    return HTTPServer(
        application,
        no_keep_alive=True,  # so a phone that is only being read holds no connection
        max_body_size=MAX_BODY,
        max_header_size=MAX_HEADERS,
        idle_connection_timeout=IDLE_SECONDS,
        body_timeout=IDLE_SECONDS,
    )


class _Handler(web.RequestHandler):
    """Gives nothing to a request that lacks one of the two secrets."""

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        self.nonce = secrets.token_hex(16)  # only our own script has it
        self.set_header("Content-Security-Policy", f"{POLICY}; script-src 'nonce-{self.nonce}'")
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        self.poll: Poll = self.settings["poll"]
        given = (self.path_args or [""])[0].encode()
        self.is_voter = hmac.compare_digest(given, self.poll.secret("vote").encode())
        if not (
            self.is_voter or hmac.compare_digest(given, self.poll.secret("standings").encode())
        ):
            raise web.HTTPError(404)

    def write_error(self, status_code: int, **_: Any) -> None:
        if status_code != 404:
            self.render("error.html", refresh=0)

    def log_exception(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if not isinstance(error, web.HTTPError):
            logging.getLogger(__name__).error("A request failed: %s", error)


class _Image(_Handler):
    async def get(self, _secret: str, size: str, arm: str) -> None:
        images, labels = self.poll.images, self.poll.study.labels
        if int(arm) >= len(labels) or (label := labels[int(arm)]) not in images.thumbnails:
            raise web.HTTPError(404)
        self.set_header("Content-Type", images.thumbnails[label].media_type)
        self.set_header("Content-Security-Policy", f"{POLICY}; sandbox")  # for an SVG opened alone
        self.set_header("Cache-Control", "private, max-age=3600")
        # An SVG is its own thumbnail, and may be large.
        if size == "thumbnails" and len(images.thumbnails[label].data) < images.size(label):
            self.write(images.thumbnails[label].data)
            return
        self.set_header("Content-Length", images.size(label))
        with suppress(StreamClosedError):
            for chunk in images.chunks(label):
                self.write(chunk)
                await self.flush()


class _Page(_Handler):
    async def get(self, secret: str) -> None:
        if not self.request.path.endswith("/"):
            self.redirect(f"{secret}/")
        elif self.is_voter:
            await self._ballot()
        else:
            self.write(await self._in_thread(self._standings))

    async def post(self, _secret: str) -> None:
        """Act, and send the voter on, so that a reload does not post it again."""
        if not self.is_voter:
            raise web.HTTPError(404)
        choice = self.get_body_argument("choice")
        if choice == "start":
            voter = self._known_voter()
            went_well = bool(voter) and await self._in_thread(lambda: self.poll.start(voter))
            query = "" if went_well else f"?failed={'start' if voter else 'cookie'}"
        elif choice in ("left", "tie", "right", "undo"):
            question = self._unsigned("undone" if choice == "undo" else "question")
            query = await self._in_thread(lambda: self._act(question, choice))
            self._remember(str(question.voter))
        else:
            raise web.HTTPError(400)
        self.redirect(f"./{query}", status=303)

    def _act(self, question: Question, choice: str) -> str:
        """Vote or undo, and return the query of the page that says how it went."""
        poll, voter, news = self.poll, question.voter, ""
        if choice == "undo":
            for number, (voted_on, side) in enumerate(poll.study.progress(voter).votes, 1):
                news = f"&undone={number}{side}" if voted_on == question else news
        went_well = poll.undo(question) if choice == "undo" else poll.vote(question, choice)
        votes = len(poll.study.progress(voter).votes)
        return f"?votes={votes}{news if went_well else f'&failed={choice}'}"

    async def _ballot(self) -> None:
        count = self.get_query_argument("votes", "")[:9]
        seen = int(count) if count.isdecimal() else None
        voter = self._known_voter() or f"web-{secrets.token_hex(6)}"
        self._remember(voter)
        ballot = await self._in_thread(lambda: self.poll.ballot(voter, seen))
        labels = [ballot.question.left, ballot.question.right] if ballot.question else []
        if result := ballot.result:
            answer = result.algorithm.stated_goal.answer(result.order)
            labels = [result.labels[arm] for arm in answer]
        self.render(
            "ballot.html",
            refresh=REFRESH_SECONDS.get(ballot.stage),
            poll=self.poll,
            ballot=ballot,
            seen=seen,
            cards=list(map(self._card, labels)),
            outcome=verdict(result) if result else [],
            signed=self._signed,
            failure=FAILURES.get(self.get_query_argument("failed", "")),
            undone=re.fullmatch("([0-9]+)(left|tie|right)", self.get_query_argument("undone", "")),
        )

    def _standings(self) -> bytes:
        result, table = self.poll.standings()
        names, rows = short_labels(result.labels, 120), table.head(MOST_ROWS).itertuples()
        return self.render_string(
            "standings.html",
            refresh=REFRESH_SECONDS["standings"],
            result=result,
            outcome=verdict(result),
            rows=[(self._card(row.Index), names[row.Index], row) for row in rows],
        )

    async def _in_thread[T](self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.settings["threads"][self.is_voter].submit(work))

    def _signed(self, question: Question) -> bytes:
        arms = (self._card(label)[0] for label in (question.left, question.right))
        fields = [question.round, question.position, *arms, question.voter]
        return self.create_signed_value("question", json.dumps(fields))

    def _unsigned(self, field: str) -> Question:
        signed = self.get_signed_cookie("question", self.get_body_argument(field), 3650)
        if signed is None:
            raise web.HTTPError(400)
        t, position, left, right, voter = json.loads(signed)
        study = self.poll.study
        return Question(study.labels[left], study.labels[right], t, position, study.id, voter)

    def _card(self, label: str) -> tuple[int, str | None]:
        """An item's arm, and its text if it has no picture. A file's name could sway a voter."""
        return self.poll.study._state.arms[label], None if self.poll.images.digests else label

    def _known_voter(self) -> str:
        return (self.get_signed_cookie("voter") or b"").decode()

    def _remember(self, voter: str) -> None:
        # With no path it belongs to this link, even behind a proxy that adds a prefix.
        self.set_signed_cookie("voter", voter, path="", httponly=True, samesite="Lax")
