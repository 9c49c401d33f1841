"""The recipes of each group that has a prior, in the order of its models."""

from . import gait, pointer, taps, touch
from .typing import prior as typing

RECIPES = {
    "typing": (typing.RECIPE, taps.RECIPE),
    "pointer": (pointer.RECIPE,),
    "touch": (touch.RECIPE,),
    "gait": (gait.RECIPE,),
}
