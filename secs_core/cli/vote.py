"""Start or resume a study, and serve a page on which people vote."""

import asyncio
import socket
import sys
import warnings
from argparse import ArgumentParser, Namespace
from io import StringIO
from pathlib import Path

import psutil

from secs_core.experiments.forecast import rough_duels
from secs_core.experiments.result import Result
from secs_core.experiments.verdict import MOST_NAMED, round_roughly
from secs_core.markup import short_labels
from secs_core.maths.checks import real_number, whole_number
from secs_core.readers.reading import with_flags
from secs_core.studies.reservations import PATIENCE
lazy from secs_core.studies.page.poll import Poll

OPEN_FILES = 10_000


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "items", type=Path, metavar="ITEMS", help="a folder of images, or a file of one text a line"
    )
    add("--study", type=Path, metavar="FILE", help="keeps the votes (default: ITEMS.db)")
    add("--prompt", help="the question above each pair (default: Which is better?)")
    add("--votes-each", type=int, metavar="N", help="per person (default: 10); 0 for one judge")
    add("--delta", type=float, help="the allowed chance of a wrong result (default: 0.1)")
    add("--tolerance", type=float, help="how far below the best score will do (default: 0.1)")
    goal = parser.add_mutually_exclusive_group().add_argument
    goal("--top", type=int, metavar="K", help="find the best K items, and not just the best")
    goal("--rank", action="store_true", help="find the whole order")
    add("--history", type=Path, metavar="FILE", help="old votes that steer a single judge's pairs")
    add("--host", default="127.0.0.1", help="0.0.0.0 lets other devices in (default: 127.0.0.1)")
    add("--port", type=int, default=8642, help="0 takes any free one (default: 8642)")
    add(
        "--patience",
        type=float,
        default=PATIENCE,
        metavar="SECONDS",
        help=f"how long a silent voter keeps their place (default: {PATIENCE})",
    )
    add("--encoding", metavar="NAME", help="of the text file (default: utf-8)")


def run(args: Namespace) -> int:
    # These are slow to import, which `secs --help` should not wait for.
    from tornado.netutil import bind_sockets

    from secs_core.studies.page.server import make_server

    _allow_many_files()
    try:
        port = whole_number("--port", args.port, 0, 65535)
        sockets = bind_sockets(port, args.host, backlog=socket.SOMAXCONN)
    except OSError as error:
        raise OSError(
            f"cannot listen on {args.host}, port {args.port}: {error.strerror}. "
            "Choose another --port or --host"
        ) from None
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        poll = _open(args)
    for note in caught or ():
        print(f"Note: {note.message}", file=sys.stderr)

    async def serve() -> None:
        make_server(poll).add_sockets(sockets)
        await asyncio.Event().wait()

    with poll.study as study:
        try:
            _announce(poll, _study_path(args), args.host, sockets[0].getsockname()[1])
            asyncio.run(serve())
        except KeyboardInterrupt:
            print("", *_standing(study.result()), sep="\n", file=sys.stderr)
    return 0


def _allow_many_files() -> None:
    """Each connection takes one, and macOS starts a process with 256."""
    if sys.platform != "win32":
        import resource

        files, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= files < OPEN_FILES:  # a negative limit is none
            wanted = min(OPEN_FILES, ceiling) if ceiling >= 0 else OPEN_FILES
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))


def _study_path(args: Namespace) -> Path:
    source = args.items.expanduser().resolve()
    beside = source.with_name(f"{source.name.removesuffix('.txt')}.db")
    return Path(args.study or beside).expanduser()


def _open(args: Namespace) -> Poll:
    from secs_core.studies.page.items import read_items
    from secs_core.studies.page.opening import open_poll

    def given(*names: str) -> dict[str, object]:
        return {name: value for name in names if (value := getattr(args, name)) is not None}

    patience = real_number("--patience", args.patience, 0, float("inf"))
    whole_number("--votes-each", args.votes_each or 0, 0, 10**9)
    try:
        items = read_items(args.items.expanduser().resolve(), args.encoding)
    except ValueError as error:
        raise ValueError(with_flags(str(error))) from None
    settings = given("delta", "tolerance", "top") | ({"top": None} if args.rank else {})
    page = given("prompt", "votes_each")
    return open_poll(_study_path(args), items, settings, page, args.history, patience)


def _standing(result: Result) -> list[str]:
    """The verdict, and the items in the order that the standings and the report give."""
    if not result.duels:
        return ["There are no votes yet."]
    names = list(short_labels(result.labels, 60).values())
    first = [f"{place:4}. {names[arm]!r}" for place, arm in enumerate(result.order[:MOST_NAMED], 1)]
    return [result.summary, "The items, by the votes so far:", *first]


def _expected_cost(poll: Poll) -> str:
    algorithm, n = poll.study.algorithm, len(poll.study.labels)
    if not algorithm.confidence:
        return ""
    unit, each = ("people", poll.votes_each) if algorithm.uses_sheets else ("votes", 1)
    clear, close = (rough_duels(algorithm, n, lead) / each for lead in (0.2, 0.02))
    return (
        f"Expect roughly {round_roughly(clear):,} {unit} if the items differ clearly, "
        f"and {round_roughly(close):,} if they are close."
    )


def _announce(poll: Poll, path: Path, host: str, port: int) -> None:
    import segno

    study, hosts = poll.study, _addresses(host)
    links = [f"http://{each}:{port}/{poll.secret('vote')}/" for each in hosts]
    standings = f"http://{hosts[0]}:{port}/{poll.secret('standings')}/"
    who = (
        f"{poll.votes_each:,} vote(s) for each person" if poll.votes_each else "for a single judge"
    )
    lines = [
        f"{len(study.labels):,} items, from {study.labels[0][:40]!r} to {study.labels[-1][:40]!r}, "
        f"under {poll.prompt!r}",
        f"{study.algorithm} in {path.name!r}, {who}. {_expected_cost(poll)}",
        *_standing(study.result()),
        *(f"Vote:      {link}" for link in links),
        f"Standings: {standings} (keep this from the voters)",
    ]
    if host == "127.0.0.1":
        lines.append("Only this computer can open them. For phones, add --host 0.0.0.0.")
    print(*lines, "Ctrl-C stops the page. The same command goes on.", sep="\n")
    # The compact form needs Unicode. It draws the light squares, so ask for white on black.
    segno.make_qr(links[0]).terminal(
        code := StringIO(), compact="utf" in sys.stdout.encoding.lower()
    )
    colours = "\x1b[97;40m{}\x1b[0m" if sys.stdout.isatty() else "{}"
    print(
        *map(colours.format, code.getvalue().splitlines()),
        f"That code opens {links[0]}",
        sep="\n",
        flush=True,
    )


def _addresses(host: str) -> list[str]:
    """How others reach a server that listens on `host`."""
    if host not in ("0.0.0.0", "::", ""):
        return [f"[{host}]" if ":" in host else host]
    cards = (address for card in psutil.net_if_addrs().values() for address in card)
    found = [a.address for a in cards if a.family == socket.AF_INET and a.address[:4] != "127."]
    return (host != "::" and found) or [socket.gethostname()]
