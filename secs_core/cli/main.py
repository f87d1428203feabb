"""The `secs` command. Each subcommand's module has `add_arguments` and `run`."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from io import TextIOWrapper

from secs_core import __version__
from secs_core.cli import analyse, lab, reproduce, vote

COMMANDS = {
    "reproduce": (reproduce, "run the notebooks and write their figures and tables"),
    "lab": (lab, "copy the notebooks to a folder and open them in JupyterLab"),
    "analyse": (analyse, "write a report on your own votes, rankings, matrix or study"),
    "vote": (vote, "serve a page on which people vote for the best image or text"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Return 0 on success, 1 if a notebook failed, 2 for bad input and 130 after Ctrl-C."""
    parser = ArgumentParser(prog="secs", description="Find the Borda winner from few comparisons.")
    parser.add_argument("--version", action="version", version=f"secs-core {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (module, summary) in COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    args, extra = parser.parse_known_args(argv)
    args.extra = extra
    if args.extra and args.command != "lab":
        commands.choices[args.command].error(f"unrecognized arguments: {' '.join(args.extra)}")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a label's letters
    try:
        return COMMANDS[args.command][0].run(args)
    except (ValueError, OSError) as error:
        print(f"secs {args.command}: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
