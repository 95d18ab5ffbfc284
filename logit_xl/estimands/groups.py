"""Totals and means within groups of a sample's rows."""

from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats, Integers


class Groups(NamedTuple):
    """A grouping of rows. Each answer has an entry for each group, and then one for all the rows."""

    places: Integers  # each row's group
    size: int
    weights: Floats

    def totals(self, amounts: Floats) -> Floats:
        return np.append(np.bincount(self.places, amounts, self.size), amounts.sum())

    def means(self, values: Floats) -> Floats:
        weights = self.weights * ~np.isnan(values)
        return self.totals(weights * np.nan_to_num(values)) / self.totals(weights)
