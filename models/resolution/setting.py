"""Which of the listed places of one name a document means, by the other places that it names.

A document is set in one region, or in none. Each place that it names is either a local one or one from anywhere, and
either way the larger is the likelier.
"""

import math
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from .regions import bearers

#: The share of a document's places that are local, if it is set in a region.
_LOCAL = 0.6
#: The odds that a document is set in a given state, and in a given country that is not divided here.
_STATE, _COUNTRY = 0.01, 0.002
#: A place's share of a region's mentions is its thousands of people to this power, over this sum.
_LOCAL_POWER, _LOCAL_SUM = 0.5, 3_000
#: Its share of all mentions is its thousands of people over this sum. A state or a country counts as the largest.
_WORLD_SUM, _LARGEST = 10_000_000, 10_000
#: English names the places of English-speaking countries, which are those that are divided here, so much more often.
_IN_ENGLISH = 4
#: The chance of a name that means none of the listed places: one typed as a place, and one that only looks like it.
_UNLISTED, _NO_PLACE = 1e-6, 3e-5


class Setting:
    def __init__(self, places: Collection[str], possible_places: Collection[str]) -> None:
        """Both hold the keys of listed places."""
        self._noise = dict.fromkeys(possible_places, _NO_PLACE) | dict.fromkeys(places, _UNLISTED)
        log_odds: dict[str, float] = defaultdict(float)
        for key in sorted(self._noise):  # The order of a sum of floats must not depend on that of the records.
            for region, local in _local_shares(key).items():
                log_odds[region] += math.log1p(local / self._from_anywhere(key))
        all_from_anywhere = len(self._noise) * math.log(1 - _LOCAL)
        log_odds = {region: own + all_from_anywhere + math.log(_prior(region)) for region, own in log_odds.items()}
        log_odds[""] = 0.0
        highest = max(log_odds.values())
        odds = {region: math.exp(own - highest) for region, own in log_odds.items()}
        total = sum(odds.values())
        #: The chance that the document is set in each region, and with "" in none.
        self._homes = {region: own / total for region, own in odds.items()}

    def is_in(self, region: str) -> bool:
        """Return whether several of the document's places show it to be set there."""
        return len(self._noise) > 1 and self._homes.get(region, 0) > 0.5

    def chances(self, key: str) -> dict[str, float]:
        """Return the chance that a name means its bearer in each region."""
        anywhere = self._from_anywhere(key)
        local = {region: self._homes[region] * own / (own + anywhere) for region, own in _local_shares(key).items()}
        rest = 1 - sum(local.values())
        return {region: local[region] + rest * share / anywhere for region, share in _world_shares(key).items()}

    def _from_anywhere(self, key: str) -> float:
        return sum(_world_shares(key).values()) + self._noise[key]


def _prior(region: str) -> float:
    return _STATE if "." in region else _COUNTRY


@lru_cache(1 << 14)
def _local_shares(key: str) -> dict[str, float]:
    """They are weighted against the shares from anywhere."""
    scale = _LOCAL / (1 - _LOCAL) / _LOCAL_SUM
    return {region: scale * min(size, _LARGEST) ** _LOCAL_POWER for region, size in bearers(key).items()}


@lru_cache(1 << 14)
def _world_shares(key: str) -> dict[str, float]:
    sizes = {region: size * (_IN_ENGLISH if "." in region else 1) for region, size in bearers(key).items()}
    return {region: min(size, _LARGEST) / _WORLD_SUM for region, size in sizes.items()}
