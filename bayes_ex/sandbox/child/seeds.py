"""Makes a child's random numbers depend on the job's seed alone."""

import os
import random

import numpy as np


def seed_everything(seed: int) -> None:
    entropy = random.Random(f"entropy {seed}")

    def reseed_fork() -> None:
        entropy.seed(f"fork {entropy.getrandbits(128)}")
        random.seed(entropy.getrandbits(128))

    random.seed(entropy.getrandbits(128))
    np.random.seed(entropy.getrandbits(32))
    # A SeedSequence without a seed, and so a bare default_rng(), draws its entropy from here.
    np.random.bit_generator.randbits = entropy.getrandbits  # type: ignore[attr-defined]
    os.register_at_fork(after_in_parent=entropy.random, after_in_child=reseed_fork)
