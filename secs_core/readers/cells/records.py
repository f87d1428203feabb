"""JSON with one object a row. Its numbers stay as they were typed."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from secs_core.readers.cells.frames import as_text, with_fields
from secs_core.readers.cells.values import plain
from secs_core.readers.source import MAX_WHOLE, RECIPES, read_blocks

JSON_TYPES = (".json", ".jsonl", ".ndjson")
ARENA_COLUMNS = ["winner", "loser", "count", "tie or both bad"]
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode


def read_records(path: str | Path, encoding: str | None) -> pd.DataFrame:
    """The objects by row number. A key is spelt as it first was, whatever its case."""
    parts, spelling = list[pd.DataFrame](), dict[str, str]()
    for records in filter(None, _records(path, encoding)):
        first = next(iter(records.values()))
        fields = first if isinstance(first, dict) else {}
        if {"models", "X", "Y"} <= fields.keys():
            return _arena_totals(fields)
        bad = [at for at, record in records.items() if not isinstance(record, dict)]
        is_one_table = len(records) == 1 and not parts
        if bad or (is_one_table and all(isinstance(x, list | dict) for x in fields.values())):
            raise ValueError(
                f"row {min(bad or records)} of {Path(path).name} is not an object for one vote, "
                f'such as {{"winner": "a", "loser": "b"}}. In pandas, to_json(orient="records") '
                f"writes those. {RECIPES}"
            )
        frame = pd.DataFrame(list(records.values()), list(records), dtype=object)
        for key in list(frame):
            usual = key if key in fields and not parts else spelling.get(plain(key), key)
            spelling.setdefault(plain(key), key)
            if usual != key:
                other = frame.pop(key)
                frame[usual] = other.where(other.notna(), frame.get(usual))
        parts.append(as_text(with_fields(frame)))  # as text, a batch takes far less memory
    if not parts:
        raise ValueError(f"{Path(path).name} has no votes")
    return pd.concat(parts)


def _records(path: str | Path, encoding: str | None) -> Iterator[dict[int, Any]]:
    """The values of a JSON Lines file by line, or the members of a JSON array by position."""
    start = next(read_blocks(path, encoding), "").split("\n", 1000)
    head = list(islice(filter(None, map(str.strip, start)), 2))
    at = 0
    try:
        if len(head) == 2 and head[0].startswith("{") and head[0].endswith("}"):
            for block in read_blocks(path, encoding):
                records = {}
                for line in block.replace("\r\n", "\n").removesuffix("\n").split("\n"):
                    if line.strip():
                        records[at + 1] = _decode(line)
                    at += 1
                yield records
        elif head:
            text = "".join(read_blocks(path, encoding, MAX_WHOLE))
            whole = _decode(text)
            yield dict(enumerate(whole if isinstance(whole, list) else [whole], 1))
    except json.JSONDecodeError as error:
        raise ValueError(f"line {at + error.lineno} is not valid JSON: {error.msg}") from None


def _arena_totals(data: dict[str, Any]) -> pd.DataFrame:
    """Chatbot Arena as totals: X has pairs of `models`, and Y their wins, losses and ties."""
    rows = []
    try:
        models = {str(i): str(name) for i, name in enumerate(data["models"])}
        for (a, b), (first, second, *ties) in zip(data["X"], data["Y"], strict=True):
            rows += [(models[a], models[b], float(first), False)]
            rows += [(models[b], models[a], float(second), False)]
            rows += [(models[a], models[b], sum(map(float, ties)), True)]
    except KeyError, TypeError, ValueError:
        raise ValueError(
            "each entry of X must be two positions in `models`, and the same entry of Y "
            "their counts: first wins, second wins, then ties"
        ) from None
    return pd.DataFrame(rows, [1 + i // 3 for i in range(len(rows))], ARENA_COLUMNS)
