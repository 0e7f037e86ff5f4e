"""The names of the built-in recipes."""

import re
from functools import cache
from pathlib import Path

RECIPES = Path(__file__).parent.parent / "recipes"


@cache
def built_in_recipes() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml") if not path.stem.startswith("_"))


@cache
def built_in_suites() -> list[str]:
    """As recipes: suites/mpich."""
    return sorted(f"suites/{path.stem}" for path in RECIPES.glob("suites/*.yaml"))


def squeezed(text: str) -> str:
    """`OpenMPI` and `Open MPI` are openmpi. Other names stay as typed."""
    plain = re.sub(r"[-_ ]", "", text).lower()
    return plain if plain in built_in_recipes() else text
