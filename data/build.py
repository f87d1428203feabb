"""Rebuild the shipped tables: python data/build.py SOURCES [--out FOLDER].

README.md, beside this script, lists the files that SOURCES must hold.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from secs_core.maths.matrix import PreferenceMatrix
from secs_core.readers.letor import read_letor
from secs_core.readers.preflib import read_preflib
from secs_core.readers.votes import read_votes

TEAMS = """
    Austria, Belgium, Bulgaria, Denmark, England, Finland, France, Germany, Hungary, Israel,
    Luxembourg, Netherlands, Northern Ireland, Norway, Poland, Portugal,
    Republic of Ireland, Romania, Russia, Scotland, Serbia, Slovakia, Spain, Sweden,
    Switzerland, Wales
"""

MODELS = """
    claude-3-haiku-20240307 claude-3-opus-20240229 claude-3-sonnet-20240229 command-r
    command-r-plus gemini-advanced-0514 gemma-1.1-2b-it gemma-1.1-7b-it glm-4-0116
    gpt-3.5-turbo-0125 gpt-4-0125-preview gpt-4-0314 gpt-4-0613 gpt-4-1106-preview
    gpt-4-turbo-2024-04-09 gpt-4o-2024-05-13 llama-2-13b-chat llama-2-70b-chat
    llama-3-70b-instruct llama-3-8b-instruct mistral-large-2402 mistral-medium
    mixtral-8x22b-instruct-v0.1 mixtral-8x7b-instruct-v0.1 phi-3-mini-128k-instruct
    phi-3-mini-4k-instruct qwen-max-0428 qwen1.5-110b-chat qwen1.5-32b-chat qwen1.5-72b-chat
    reka-core-20240501 reka-flash-21b-20240226 reka-flash-21b-20240226-online
    snowflake-arctic-instruct yi-34b-chat yi-large-preview
"""


def _football(path: Path) -> PreferenceMatrix:
    return read_votes(path, subset=TEAMS.split(","), min_votes=3)


def _nfl(path: Path) -> PreferenceMatrix:
    return read_votes(
        path, left="team1", right="team2", left_score="score1", right_score="score2", subset="auto"
    )


def _arena(path: Path) -> PreferenceMatrix:
    return read_votes(path, subset=MODELS.split(), min_votes=30)


RECIPES: dict[str, tuple[str, Callable[[Path], PreferenceMatrix]]] = {
    "tshirts": ("preflib/00012-00000001.soc", read_preflib),
    "dublin_north": ("preflib/00001-00000001.soi", read_preflib),
    "football": ("votes/football-results.csv.gz", _football),
    "arena": ("votes/chatbotarena_20240814.json", _arena),
    "mq2008": ("letor/mq2008-fold1-train.txt.gz", read_letor),
    "mslr_sample": ("letor/mslr-fold1-train-5k.txt.gz", read_letor),
    "tennis": ("preflib/00045-00000001.soc", read_preflib),
    "nfl": ("votes/nfl-games.csv.gz", _nfl),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the shipped tables from their sources.")
    parser.add_argument("sources", type=Path)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent)
    args = parser.parse_args()
    if missing := [file for file, _ in RECIPES.values() if not (args.sources / file).is_file()]:
        parser.error(f"{args.sources} lacks {', '.join(missing)}")
    args.out.mkdir(parents=True, exist_ok=True)
    for name, (file, read) in RECIPES.items():
        P = read(args.sources / file)
        table = P.to_frame()
        table.to_csv(args.out / f"{name}.csv", lineterminator="\n")
        if P.counts is not None:
            counts = pd.DataFrame(P.counts.astype(int), table.index, table.columns)
            counts.to_csv(args.out / f"{name}.counts.csv", lineterminator="\n")
        print(f"{name}: {len(P)} arms")


if __name__ == "__main__":
    main()
