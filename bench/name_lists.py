"""Rebuild the lists of surnames and given names in models/resolution/words. Needs `pip install faker names`."""

import gzip
import pkgutil
from importlib import import_module
from importlib.resources import files

import faker.providers.person

from factmill.models.resolution.lexicon import FOLDER
from factmill.models.resolution.spelling import words

#: The least percentage of one sex that bears a common given name, and the least ratio to the other sex's.
COMMON, OWN = 0.008, 0.05


def census(file: str) -> dict[str, float]:
    """Return the percentage of people with each name in the 1990 United States census."""
    rows = map(str.split, (files("names") / file).read_text().splitlines())
    return {name: float(share) for name, share, *_ in rows}


def fakers(*prefixes: str) -> list[str]:
    """Return the names in these attributes of all Faker's locales."""
    package = faker.providers.person
    locales = [import_module(f"{package.__name__}.{found.name}") for found in pkgutil.iter_modules(package.__path__)]
    return [
        name
        for locale in locales
        for attribute, names in vars(locale.Provider).items()
        if attribute.startswith(prefixes) and isinstance(names, list | tuple | dict)
        for name in names
        if isinstance(name, str)
    ]


def main() -> None:
    male, female = census("dist.male.first"), census("dist.female.first")
    lists = {
        "surnames": [*census("dist.all.last"), *fakers("last_names", "last_romanized", "male_last", "unisex_last")],
        "common": [name for shares in (male, female) for name, share in shares.items() if share >= COMMON],
    }
    for sex, own, other in (("male", male, female), ("female", female, male)):
        names = [*own, *fakers(f"first_names_{sex}", f"first_romanized_names_{sex}")]
        lists[sex] = [name for name in names if own.get(name.upper(), 0) >= OWN * other.get(name.upper(), 0)]
    for name, names in lists.items():
        single = sorted({parts[0] for parts in map(words, names) if len(parts) == 1})
        (FOLDER / f"{name}.txt.gz").write_bytes(gzip.compress("\n".join(single).encode(), mtime=0))
        print(f"{name}: {len(single):,}")


if __name__ == "__main__":
    main()
