"""A group's models together. Typing has two, for keys and for taps, and the others have one."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..classifiers.arrays import Arrays
from .apps.model import AppsModel
from .base import Model
from .calibration import Opinion
from .ensembles import Configurable, VectorModel
from .gait.model import GaitModel
from .mobility.model import MobilityModel
from .pointer.model import PointerModel
from .spec import GroupSpec
from .touch.model import TouchModel
from .typing.model import KeyModel
from .typing.tap_model import TapModel

# Apart from the catalogue, so that a command which only names the groups need not load them.
MODELS: dict[str, Sequence[Any]] = {
    "typing": (KeyModel, TapModel),
    "pointer": (PointerModel,),
    "touch": (TouchModel,),
    "gait": (GaitModel,),
    "apps": (AppsModel,),
    "mobility": (MobilityModel,),
}


class Group:
    """`priors` replace the shipped ones, by the first kind of event that their model takes."""

    def __init__(
        self, spec: GroupSpec, secret: bytes, stored: Arrays | None, priors: Mapping[type, object]
    ) -> None:
        self.spec = spec
        self.models: list[Model[Any]] = []
        self.configurable: Configurable[Any] | None = None
        for build in MODELS[spec.name]:
            prior = priors.get(build.kinds[0])
            model = build(secret, stored) if prior is None else build(secret, stored, prior)
            if isinstance(model, VectorModel):
                model = self.configurable = Configurable(model, stored)
            self.models.append(model)

    def dump(self) -> Arrays:
        """Each model keeps its arrays under names of its own."""
        return {name: array for model in self.models for name, array in model.dump().items()}

    @property
    def progress(self) -> float:
        return max([model.progress for model in self.models])

    def devices(self) -> set[str]:
        return {device for model in self.models for device in model.devices()}

    def score(self, samples: Sequence[Sequence[Any]]) -> Opinion | None:
        """Given each model's samples, return the opinion that has most evidence."""
        opinions = (
            model.score(own) for model, own in zip(self.models, samples, strict=True) if own
        )
        return max(filter(None, opinions), key=lambda opinion: opinion.evidence, default=None)
