"""Whether two renders have the same expected value, from their pixels and the variances of those pixels."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float64]  # rows, columns, RGB

TILE = 16
MEAN_TOLERANCE = 0.005
FALSE_ALARMS = 0.001  # for one pair of images, shared among its tiles and channels by Bonferroni's rule
ROUNDING = 1e-4  # relative; a tile without noise still differs by this much


@dataclass(frozen=True)
class Estimate:
    """Pixels must be independent, as they are under the box filter."""

    mean: Pixels
    variance: Pixels  # of the mean

    @staticmethod
    def of_seeds(images: list[Pixels]) -> "Estimate":
        return Estimate(np.mean(images, axis=0), np.var(images, axis=0, ddof=1) / len(images))

    def scaled(self, gain: float) -> "Estimate":
        return Estimate(self.mean * gain, self.variance * gain**2)

    def upside_down(self) -> "Estimate":
        return Estimate(self.mean[::-1], self.variance[::-1])


@dataclass(frozen=True)
class Agreement:
    difference: float  # of the whole image's mean, relative, in the channel where it is largest
    error: float  # its standard error
    worst_tile: float  # in standard errors
    tile_limit: float
    tile_noise: float  # the median tile's relative standard error

    @property
    def holds(self) -> bool:
        return abs(self.difference) <= MEAN_TOLERANCE and self.worst_tile <= self.tile_limit


def tile_sums(pixels: Pixels) -> Pixels:
    rows = np.add.reduceat(pixels, range(0, pixels.shape[0], TILE), axis=0)
    return np.add.reduceat(rows, range(0, pixels.shape[1], TILE), axis=1)


def measure(test: Estimate, reference: Estimate) -> Agreement:
    expected = tile_sums(reference.mean)
    excess = tile_sums(test.mean) - expected
    variance = tile_sums(test.variance + reference.variance)
    error = np.sqrt(variance + (ROUNDING * expected) ** 2 + 1e-30)
    totals = expected.sum(axis=(0, 1))
    differences = excess.sum(axis=(0, 1)) / totals
    channel = np.argmax(np.abs(differences))
    return Agreement(
        difference=float(differences[channel]),
        error=float(np.sqrt(variance[..., channel].sum()) / totals[channel]),
        worst_tile=float(np.max(np.abs(excess) / error)),
        tile_limit=NormalDist().inv_cdf(1 - FALSE_ALARMS / (2 * excess.size)),
        tile_noise=float(np.median(error[expected > 0] / expected[expected > 0])),
    )
