"""Stand-ins for BlueZ, UPower and the kernel's USB files. tests/system runs the real ones."""

from itertools import count
from pathlib import Path

from .services import Refusal, Service, variants

ADAPTER, DEVICE, RADIO = "org.bluez.Adapter1", "org.bluez.Device1", "/org/bluez/hci0"
OBJECTS = "org.freedesktop.DBus.ObjectManager"
UPOWER = "org.freedesktop.UPower"
SUPPLY, SUPPLIES = f"{UPOWER}.Device", "/org/freedesktop/UPower/devices"
CHARGING, DISCHARGING = 1, 2

ADDRESS = "CA:FE:00:00:00:01"
PHONE, KEY = f"bluetooth:{ADDRESS.lower()}", "usb:1050:0407:canary01"


class BlueZ(Service):
    """Starts with a radio that is on."""

    name = "org.bluez"

    def __init__(self, address):
        super().__init__(address)
        self.objects[RADIO] = {ADAPTER: variants(Powered=("b", True))}
        self.in_range = set()

    def add(self, address=ADDRESS, name="Canary Phone", connected=True, paired=True):
        path = f"{RADIO}/dev_{address.replace(':', '_')}"
        device = variants(
            Address=("s", address),
            Alias=("s", name),
            Adapter=("o", RADIO),
            Paired=("b", paired),
            Connected=("b", connected),
            RSSI=("n", -60),
        )
        self.objects[path] = {DEVICE: device}
        self.signal("/", OBJECTS, "InterfacesAdded", "oa{sa{sv}}", path, self.objects[path])
        return path

    def remove(self, path):
        self.signal("/", OBJECTS, "InterfacesRemoved", "oas", path, list(self.objects.pop(path)))

    def link(self, path, is_up):
        self.change(path, DEVICE, Connected=is_up)

    def on_Connect(self, call):
        if call.path not in self.in_range:
            raise Refusal("br-connection-page-timeout")
        self.link(call.path, True)

    def power(self, is_on):
        self.change(RADIO, ADAPTER, Powered=is_on)


class UPower(Service):
    """Starts with a battery, and a cord in the first of two inlets."""

    name = UPOWER

    def __init__(self, address):
        super().__init__(address)
        for name, kind in {"BAT0": 2, "AC": 1, "USBC": 1}.items():
            supply = variants(Type=("u", kind), Online=("b", name == "AC"), Percentage=("d", 50.0))
            supply |= variants(PowerSupply=("b", True), State=("u", CHARGING))
            self.objects[f"{SUPPLIES}/{name}"] = {SUPPLY: supply}
        # These are listed, but gone by the time that they are read.
        self.vanishing = []

    def set(self, name, **values):
        self.change(f"{SUPPLIES}/{name}", SUPPLY, **values)

    def on_EnumerateDevices(self, call):
        return "ao", [*self.vanishing, *self.objects]


class UsbPorts:
    """As in the kernel, a device has a new number each time, and its node goes first."""

    def __init__(self, processes):
        self._root, self._numbers = Path(processes.env["SUBSTITUTION_GUARD_USB_ROOT"]), count(2)
        self.buses = self._root / "dev/bus/usb"
        self._add(1, 1, idVendor="1d6b", idProduct="0002", product="xHCI Host Controller")

    def plug(self, serial="CANARY01", product="Canary Key", bus=1):
        """Return its node. To pull it, unlink that."""
        own = {"serial": serial, "product": product}
        return self._add(bus, next(self._numbers), idVendor="1050", idProduct="0407", **own)

    def _add(self, bus, number, **attributes):
        folder = self._root / f"sys/dev/char/189:{128 * (bus - 1) + number - 1}"
        folder.mkdir(parents=True)
        for name, value in attributes.items():
            if callable(value):
                value(folder / name)
            elif value is not None:
                (folder / name).write_text(f"{value}\n")
        node = self.buses / f"{bus:03}/{number:03}"
        node.parent.mkdir(parents=True, exist_ok=True)
        node.touch()
        return node
