"""Measuring how often a random run fails, with no more runs than it takes to be sure."""


def fails_at_most(delta, fails, runs):
    """Whether `fails(seed)` is true for at most a share `delta` of the seeds below `runs`.

    It says yes early once a rate of 0.3 δ explains the runs 10,000 times better than δ does. At a
    true rate of δ or more, that happens with a chance below 1 in 10,000 (Ville's inequality).
    """
    failures, odds = 0, 1.0
    for seed in range(runs):
        if fails(seed):
            failures += 1
            odds *= 0.3
        else:
            odds *= (1 - 0.3 * delta) / (1 - delta)
        if odds > 10_000:
            return True
    return failures <= delta * runs
