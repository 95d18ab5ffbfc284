"""How often the caution that proportional odds fail appears, when they hold and when they do not.

    python -m benchmarks.false_alarms [samples]

The data are generated from a fixed seed.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import logit

import logit_xl as lx

SEED = 20_240_615
SAMPLES = 500
MOST_FALSE_ALARMS = 8
SIZES = (100, 400, 2_000)
LEVELS = {
    "even": [0.2] * 5,
    "rare top": [0.2, 0.3, 0.3, 0.18, 0.02],
    "rarer ends": [0.005, 0.3, 0.39, 0.3, 0.005],
}
GROUPS = {"even": [1 / 3] * 3, "small": [0.6, 0.3, 0.05, 0.03, 0.02]}


def draw(generator: np.random.Generator, size: int, levels: str, groups: str, unequal: float) -> pd.DataFrame:
    """With `unequal`, the treatment also moves the middle cuts apart."""
    x, treated = generator.normal(size=size), generator.integers(0, 2, size)
    group = generator.choice(len(GROUPS[groups]), size, p=GROUPS[groups])
    lean = 0.8 * x + 0.6 * (treated - 0.5) - 0.5 * (group % 2) + generator.logistic(size=size)
    cuts = logit(np.cumsum(LEVELS[levels])[:-1]) + unequal * np.outer(treated, [-1, -1, 1, 1])
    y = (lean[:, None] > cuts).sum(axis=1)
    return pd.DataFrame({"y": y, "x": x, "treated": treated, "group": np.array(list("abcde"))[group]})


def alarms(samples: int, size: int, levels: str, groups: str, unequal: float = 0) -> float:
    generator = np.random.default_rng(SEED)
    tables = (
        lx.logit_fit(draw(generator, size, levels, groups, unequal), "y ~ .", "family=ordinal")
        for _ in range(samples)
    )
    return 100 * np.mean(["Proportional odds fail" in " ".join(table.attrs["notes"]) for table in tables])


def main(samples: int = SAMPLES) -> None:
    rates = pd.DataFrame(
        [
            (*study, alarms(samples, *study), alarms(samples // 5, *study, 0.5))
            for study in product(SIZES, LEVELS, GROUPS)
        ],
        columns=["Rows", "Levels", "Groups", "When they hold", "When they do not"],
    )
    print(rates.to_string(index=False, float_format="{:.1f}".format))
    print(f"{samples:,} samples where they hold, and a fifth as many where they do not")
    if (rates["When they hold"] > MOST_FALSE_ALARMS).any():
        sys.exit("There are too many false alarms.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
