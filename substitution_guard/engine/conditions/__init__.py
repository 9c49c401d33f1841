"""The facts that a profile's rules can ask about."""

from .app import AppInFront
from .base import Condition
from .pin_set import PinSet
from .unfamiliar_place import UnfamiliarPlace

__all__ = ["CONDITIONS", "AppInFront"]

CONDITIONS: tuple[type[Condition], ...] = (UnfamiliarPlace, AppInFront, PinSet)
