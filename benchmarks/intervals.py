"""Time `hpdi` beside arviz.hdi and `percentile_interval` beside numpy.quantile.

Run `python benchmarks/intervals.py`. It needs ArviZ, which the `pymc` extra installs.
"""

import time
import timeit
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import arviz
import numpy as np

from bayes_ex.inference import hpdi, percentile_interval

SIZES = (10**3, 10**7)
MASSES = (0.5, 0.95)
ROUNDS = 5
CONTESTS: list[tuple[Callable[..., Any], str, Callable[..., Any]]] = [
    (hpdi, "arviz.hdi", lambda draws, mass: arviz.hdi(draws, hdi_prob=mass)),
    (
        percentile_interval,
        "numpy.quantile",
        lambda draws, mass: np.quantile(draws, [(1 - mass) / 2, (1 + mass) / 2]),
    ),
]


def best_times(calls: Iterable[Callable[[], Any]], number: int) -> list[float]:
    """Each call's best CPU seconds. The calls take turns, so a busy spell hits them alike."""
    timers = [timeit.Timer(call, timer=time.process_time) for call in calls]
    rounds = [[timer.timeit(number) / number for timer in timers] for _ in range(ROUNDS)]
    return np.min(rounds, axis=0).tolist()


def measure(sizes: Iterable[int] = SIZES) -> list[dict[str, Any]]:
    """One row for each function, size and mass. Raises if the two sides disagree."""
    rows = []
    for size in sizes:
        draws = np.random.default_rng(size).beta(25, 13, size)
        for ours, peer_name, peer in CONTESTS:
            for mass in MASSES:
                np.testing.assert_allclose(ours(draws, mass), peer(draws, mass), rtol=1e-12)
                calls = [partial(side, draws, mass) for side in (ours, peer)]
                seconds, peer_seconds = best_times(calls, number=max(1, 200_000 // size))
                rows.append(
                    {
                        "function": ours.__name__,
                        "draws": size,
                        "mass": mass,
                        "seconds": seconds,
                        "peer": peer_name,
                        "peer_seconds": peer_seconds,
                        "speedup": peer_seconds / seconds,
                    }
                )
    return rows


if __name__ == "__main__":
    for row in measure():
        print(
            f"{row['function']:<20} {row['draws']:>10,} draws  mass {row['mass']:<4} "
            f"{row['seconds'] * 1e3:9.3f} ms   {row['peer']:<14} "
            f"{row['peer_seconds'] * 1e3:9.3f} ms   {row['speedup']:.2f}× as fast"
        )
