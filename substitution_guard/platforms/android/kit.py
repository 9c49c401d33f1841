"""What a phone's collectors are built from."""

from dataclasses import dataclass

from ..collector import Kit
from .accelerometer import Accelerometer
from .api import Api
from .phone import Phone
from .routes import Routes
from .shell.shells import Shells


@dataclass(frozen=True)
class PhoneKit(Kit):
    phone: Phone
    api: Api
    routes: Routes
    shells: Shells
    accelerometer: Accelerometer
