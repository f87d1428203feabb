"""SECS, and its baseline BR. Read `plain.py` first: `rule.py` is the same thing, compiled."""

import math
from dataclasses import dataclass

import numpy as np

from secs_core.algorithms.interface import Algorithm, Simulator, error_bound
from secs_core.algorithms.secs.rule import SecsRule
from secs_core.algorithms.secs.skipping import Skipper
from secs_core.maths.checks import real_number, sparsity_level, whole_number
from secs_core.maths.matrix import PreferenceMatrix


@dataclass(frozen=True)
class SECS(Algorithm):
    """Successive Elimination with Comparison Sparsity: Algorithm 1 of the paper.

    The defaults are the paper's recommendation, and carry **no guarantee**. Theorem 2 needs
    `constant=6`, and a matrix that meets its conditions for `k` and `t0`.

    Parameters
    ----------
    k
        How many opponents condition 1 looks at, from 1 to n - 2.
    t0
        Condition 1 applies after this round. With `math.inf` it never does.
    constant
        The factor of (k + 1) C_t in condition 1.
    delta
        The δ in both confidence widths.
    """

    k: int = 5
    t0: float = 0
    constant: float = 0.5
    delta: float = 0.1

    name = "SECS"
    version = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        t0 = real_number("t0", self.t0, 0, math.inf)
        self._set(
            k=whole_number("k", self.k, 1),
            t0=int(t0) if t0.is_integer() else t0,
            constant=real_number("constant", self.constant, 0, math.inf, "()"),
        )

    @property
    def guarantee(self) -> str | None:
        # Theorem 2 rests on conditions that a run cannot confirm.
        return BordaReduction(self.delta).guarantee if self.t0 == math.inf else None

    def check_size(self, n: int) -> None:
        sparsity_level(self.k, n)

    def start(self, n: int, seed: int = 0) -> SecsRule:
        return SecsRule(n, self.k, self.t0, self.constant, self.delta)

    def simulator(self, P: PreferenceMatrix, rng: np.random.Generator, max_duels: int) -> Simulator:
        rule = self.start(len(P))
        return rule, Skipper(rule, np.asarray(P), rng, max_duels)


@dataclass(frozen=True)
class BordaReduction(Algorithm):
    """The paper's baseline, BR: Algorithm 1 without condition 1.

    On any matrix it names a wrong winner with probability at most `delta`.
    """

    delta: float = 0.1

    name = "BR"
    version = 1

    @property
    def guarantee(self) -> str:
        return error_bound("the best item is ever eliminated", self.delta)

    def start(self, n: int, seed: int = 0) -> SecsRule:
        return SecsRule(n, k=1, t0=math.inf, constant=0.5, delta=self.delta)

    def simulator(self, P: PreferenceMatrix, rng: np.random.Generator, max_duels: int) -> Simulator:
        rule = self.start(len(P))
        return rule, Skipper(rule, np.asarray(P), rng, max_duels)
