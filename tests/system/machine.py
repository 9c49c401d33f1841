"""A QEMU guest with no network. The tests are its root, its keyboard and its power button."""

import json
import secrets
import shlex
import socket
import subprocess
import tarfile
import time
from pathlib import Path

from ..support import wait_for
from .image import image

# Without KVM, software emulation runs anywhere. It is twenty times slower, or more on a busy host.
PATIENCE = 900
# The oldest that numpy's wheels run on.
_PROCESSOR = "Nehalem"
# With addresses that stay the same, the emulator translates a library once and not at every start.
_KERNEL = "root=/dev/vda rw console=ttyS0 quiet mitigations=off norandmaps"
_KERNEL += " systemd.unit=multi-user.target systemd.default_timeout_start_sec=600"


def _accelerator(built):
    """In some virtual machines /dev/kvm opens, and then runs nothing. So boot a kernel with it."""
    trial = f"""qemu-system-x86_64 -accel kvm -cpu {_PROCESSOR} -m 256 -nodefaults -display none
        -no-reboot -serial stdio -append 'console=ttyS0 panic=-1'"""
    command = (*shlex.split(trial), "-kernel", built / "vmlinuz")
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
    except subprocess.TimeoutExpired:
        return "tcg"
    return "kvm" if b"Unable to mount root" in done.stdout else "tcg"


class Machine:
    def __init__(self, processes, layer, hardware, files):
        """`files` appear in the guest's /srv."""
        self._folder, self._layer, built = processes.folder, layer, image(layer)
        with tarfile.open(self._folder / "files.tar", "w") as archive:
            for path in files:
                archive.add(path, path.name)
        compile_cord = ("iasl", "-p", self._folder / "cord", Path(__file__).with_name("cord.asl"))
        subprocess.run(compile_cord, check=True, capture_output=True)
        processes.start(
            *shlex.split(
                f"""qemu-system-x86_64 -accel {_accelerator(built)} -cpu {_PROCESSOR} -m 4096
                {hardware} -nic none -acpitable file=cord.aml
                -display none -device qemu-xhci -serial file:serial.log -append '{_KERNEL}'
                -qmp unix:qmp.sock,server=on,wait=off
                -chardev socket,id=port,path=port.sock,server=on,wait=off
                -device virtio-serial -device virtserialport,chardev=port,name=tests"""
            ),
            *("-kernel", built / "vmlinuz", "-initrd", built / "initrd.img"),
            *("-drive", f"file={built / 'root.img'},format=raw,if=virtio,snapshot=on"),
            *("-drive", "file=files.tar,format=raw,if=virtio,readonly=on"),
            cwd=self._folder,
        )
        self._port, self._monitor = self._connect("port.sock"), self._connect("qmp.sock")
        self._monitor.readline()
        self.qmp("qmp_capabilities")
        self._await_root()
        self.root("tar -C /srv --no-same-owner -xf /dev/vdb && chmod -R a+rX /srv")

    def _connect(self, name):
        connection = socket.socket(socket.AF_UNIX)
        wait_for(lambda: connection.connect_ex(str(self._folder / name)) == 0, "QEMU")
        return _Lines(connection)

    def _await_root(self):
        """A line that is sent while the guest boots or wakes may be lost."""
        deadline = time.monotonic() + PATIENCE
        while True:
            assert time.monotonic() < deadline, (self._folder / "serial.log").read_text()
            self._port.send(f"echo {(token := secrets.token_hex(4))}")
            while (reply := self._port.readline(seconds=10)) is not None:
                if token in reply[1]:
                    return

    def attempt(self, script):
        """Return the exit status and the output of a script that root runs."""
        self._port.send(script)
        reply = self._port.readline()
        assert reply is not None, f"the guest did not finish: {script}"
        return reply[0], reply[1].strip()

    def root(self, script):
        status, output = self.attempt(script)
        assert status == 0, f"{script}\n{output}"
        return output

    def succeeds(self, script):
        return self.attempt(script)[0] == 0

    def write(self, path, text, owner="root"):
        script = f'mkdir -p "$(dirname {path})" && printf %s {shlex.quote(text)} >{path}'
        self.root(f"runuser -u {owner} -- sh -c {shlex.quote(script)}")

    def qmp(self, command, **arguments):
        self._monitor.send({"execute": command, "arguments": arguments})
        while "event" in (reply := self._monitor.readline()):
            pass
        assert "error" not in reply, reply
        return reply["return"]

    def key(self, code, down):
        """The keys of the main block have Linux codes that equal their PC scan codes."""
        key = {"down": down, "key": {"type": "number", "data": code}}
        self.qmp("input-send-event", events=[{"type": "key", "data": key}])

    def play(self, events):
        """Press keys at their own pace, on the keyboard that was plugged in last."""
        began = time.monotonic() - events[0].t
        for event in events:
            time.sleep(max(0, began + event.t - time.monotonic()))
            self.key(event.code, event.down)

    def nudge(self, dx, dy):
        steps = [
            {"type": "rel", "data": {"axis": a, "value": v}} for a, v in (("x", dx), ("y", dy))
        ]
        self.qmp("input-send-event", events=steps)

    def click(self, button="left"):
        for down in (True, False):
            press = {"type": "btn", "data": {"down": down, "button": button}}
            self.qmp("input-send-event", events=[press])
            time.sleep(0.1)

    def screenshot(self, name):
        path = self._folder / f"{self._layer}-{name}.png"
        self.qmp("screendump", filename=str(path), format="png")
        print(f"screenshot: {path}")
        return path

    def set_cord(self, is_plugged_in):
        """The uevent stands in for the firmware's notification. See cord.asl."""
        write = f"dd of=/dev/port bs=1 seek={0x3FF} status=none"
        self.root(
            f"printf '\\{int(not is_plugged_in)}' | {write}"
            " && echo change >/sys/class/power_supply/AC/uevent"
        )

    def suspend(self, seconds, command="systemctl suspend", meanwhile=lambda: None):
        self.root(f"systemd-run --quiet --on-active=1 {command}")
        wait_for(lambda: self.qmp("query-status")["status"] == "suspended", "sleep", PATIENCE)
        meanwhile()
        time.sleep(seconds)
        self.qmp("system_wakeup")
        self._await_root()

    def reboot(self):
        boot = "cat /proc/sys/kernel/random/boot_id"
        before = self.root(boot)
        self.root("systemd-run --quiet --on-active=1 systemctl reboot")
        while self._monitor.readline().get("event") != "RESET":
            pass
        self._await_root()
        assert self.root(boot) != before


class _Lines:
    """JSON lines over a socket."""

    def __init__(self, connection):
        self._connection, self._unread = connection, b""

    def send(self, message):
        self._connection.sendall(json.dumps(message).encode() + b"\n")

    def readline(self, seconds=PATIENCE):
        self._connection.settimeout(seconds)
        while b"\n" not in self._unread:
            try:
                more = self._connection.recv(1 << 16)
            except TimeoutError:
                return None
            assert more, "QEMU has ended"
            self._unread += more
        line, _, self._unread = self._unread.partition(b"\n")
        return json.loads(line)
