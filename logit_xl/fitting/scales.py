"""What a model's answers measure: probabilities, or the means of a measured outcome."""

from typing import Any

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.libraries import expit, logit

_ROUNDING = 1e-9


class Scale:
    """The scale of means, which can take any value."""

    lowest, highest = -np.inf, np.inf

    def excludes(self, means: Any) -> Any:
        """Which are off the scale. Log and identity links can predict what is not a probability."""
        return (means < self.lowest - _ROUNDING) | (means > self.highest + _ROUNDING)

    def clip(self, means: Floats) -> Floats:
        return np.clip(means, self.lowest, self.highest)

    def limits(self, means: Floats, below: Floats, above: Floats) -> tuple[Floats, Floats]:
        """The interval that runs about this far below and above each mean."""
        return means - below, means + above


class ProbabilityScale(Scale):
    lowest, highest = 0, 1

    def limits(self, means: Floats, below: Floats, above: Floats) -> tuple[Floats, Floats]:
        """expit(logit m ± distance / m(1 - m)), which stays inside 0 to 1."""
        means = self.clip(means)
        per_unit = np.where((means > 0) & (means < 1), 1 / (means * (1 - means)), 0)
        return expit(logit(means) - below * per_unit), expit(logit(means) + above * per_unit)


MEANS, PROBABILITIES = Scale(), ProbabilityScale()
