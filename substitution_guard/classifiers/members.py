"""The classifiers that an ensemble can hold, by the names that profiles use."""

from collections.abc import Callable, Mapping
from functools import partial

from .adifa import ADIFA
from .base import OneClassClassifier
from .neighbours import GDE, PGA
from .svm import OneClassSVM

# As a group's only member: the classifiers that were made for it.
BUILT_IN = "built_in"

MEMBERS: Mapping[str, Callable[..., OneClassClassifier]] = {
    "adifa_hm": partial(ADIFA, mean="harmonic"),
    "adifa_gm": partial(ADIFA, mean="geometric"),
    "pga": PGA,
    "gde": GDE,
    "svm_linear": partial(OneClassSVM, kernel="linear"),
    "svm_poly": partial(OneClassSVM, kernel="poly"),
    "svm_rbf": partial(OneClassSVM, kernel="rbf"),
}
