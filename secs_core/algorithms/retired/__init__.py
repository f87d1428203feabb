"""Earlier versions of our rules, kept so that stored studies and sweeps open and go on."""

from secs_core.algorithms.retired.betting_1 import Betting1

__all__ = ["Betting1"]
