"""Stand-ins for NetworkManager, iwd and GeoClue, written to their D-Bus documentation."""

from substitution_guard.platforms.host.clock import steady_time

from .services import Service, variants

NM = "org.freedesktop.NetworkManager"
WIRELESS, RADIO = f"{NM}.Device.Wireless", "/org/freedesktop/NetworkManager/Devices/3"
IWD = "net.connman.iwd"
STATION, ADAPTER = f"{IWD}.Station", "/net/connman/iwd/0/4"
GEOCLUE = "org.freedesktop.GeoClue2"
CLIENT, CLIENT_PATH = f"{GEOCLUE}.Client", "/org/freedesktop/GeoClue2/Client/1"
NETWORK_NAME = b"canary-net"


class NetworkManager(Service):
    name = NM

    def add_radio(self):
        radio = variants(
            AccessPoints=("ao", []), ActiveAccessPoint=("o", "/"), Mode=("u", 2), LastScan=("x", -1)
        )
        self.objects[RADIO] = {WIRELESS: radio}
        self.signal(RADIO, f"{NM}.Device", "StateChanged", "uuu", 30, 20, 0)

    def see(self, address, strength, ago=0):
        path = f"/org/freedesktop/NetworkManager/AccessPoint/{len(self.objects)}"
        point = variants(
            Ssid=("ay", NETWORK_NAME),
            HwAddress=("s", address),
            Strength=("y", strength),
            LastSeen=("i", int(steady_time() - ago)),
        )
        self.objects[path] = {f"{NM}.AccessPoint": point}
        known = self.value(RADIO, WIRELESS, "AccessPoints")
        self.change(RADIO, WIRELESS, AccessPoints=[*known, path])
        self.signal(RADIO, WIRELESS, "AccessPointAdded", "o", path)
        return path


class Iwd(Service):
    name = IWD

    def __init__(self, address):
        super().__init__(address)
        station = variants(State=("s", "connected"), Scanning=("b", False))
        self.objects[ADAPTER] = {STATION: station}
        self._networks = []

    def see(self, name, decibels, *addresses):
        """An iwd from before BasicServiceSet gives no addresses."""
        path = f"{ADAPTER}/{name.hex()}_psk"
        points = {f"{path}/{address.replace(':', '')}": address for address in addresses}
        for point, address in points.items():
            self.objects[point] = {f"{IWD}.BasicServiceSet": variants(Address=("s", address))}
        members = {"ExtendedServiceSet": ("ao", list(points))} if points else {}
        self.objects[path] = {f"{IWD}.Network": variants(Name=("s", name.decode()), **members)}
        self._networks.append([path, 100 * decibels])

    def on_GetOrderedNetworks(self, call):
        return "a(on)", self._networks


class GeoClue(Service):
    name = GEOCLUE

    def on_GetClient(self, call):
        client = variants(
            DesktopId=("s", ""),
            RequestedAccuracyLevel=("u", 0),
            DistanceThreshold=("u", 0),
            Active=("b", False),
        )
        self.objects[CLIENT_PATH] = {CLIENT: client}
        return "o", CLIENT_PATH

    def on_Start(self, call):
        self.change(CLIENT_PATH, CLIENT, Active=bool(self.value(CLIENT_PATH, CLIENT, "DesktopId")))

    def on_Stop(self, call):
        self.change(CLIENT_PATH, CLIENT, Active=False)

    def move_to(self, lat, lon):
        assert self.value(CLIENT_PATH, CLIENT, "Active")
        path = f"{CLIENT_PATH}/Location/{len(self.objects)}"
        fix = variants(Latitude=("d", lat), Longitude=("d", lon), Accuracy=("d", 25.0))
        self.objects[path] = {f"{GEOCLUE}.Location": fix}
        self.signal(CLIENT_PATH, CLIENT, "LocationUpdated", "oo", "/", path)
