"""What a phone's collectors are built from."""

from dataclasses import dataclass

from ...collector import Context
from ..access.api import Api
from ..access.routes import Routes
from ..phone import Phone
from ..shell.shells import Shells
from .accelerometer import Accelerometer


@dataclass(frozen=True)
class PhoneContext(Context):
    phone: Phone
    api: Api
    routes: Routes
    shells: Shells
    accelerometer: Accelerometer
