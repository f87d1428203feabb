"""A tool: what the course's notebooks share, and the checks of the homework."""

from secs_core.lessons.homework import check
from secs_core.lessons.settings import choose, claim, has_reader, set_up

__all__ = ["check", "choose", "claim", "has_reader", "set_up"]
