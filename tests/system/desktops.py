"""How each desktop is logged into, asked whether it is locked, and left.

Keys do not repeat, since an emulated desktop may be a second late in seeing one let go.
"""

import time
from typing import ClassVar

RUNTIME = "/run/user/1000"
CONFIG = "/home/owner/.config"
# Opens the editor, in which the tests' commands run.
SESSION = "/home/owner/session"

_NEEDLESS = "localsearch|tracker|gvfs|pipewire|wireplumber|evolution|calendar|baloo|foot-server"
_AUTOLOGIN = "[Service]\nExecStart=\nExecStart=-/sbin/agetty --autologin owner %I linux\n"
_AUTOSTART = f"[Desktop Entry]\nType=Application\nName=Editor\nExec=sh {SESSION}\n"


class Desktop:
    layer: ClassVar[str]
    # What the owner's shell runs on the first console.
    login: ClassVar[str]
    logout: ClassVar[str]
    hardware = "-smp 2 -vga none -device virtio-gpu-pci,xres=800,yres=600"

    def __init__(self, laptop):
        self.laptop = laptop

    def spare_the_processor(self):
        folders = "/usr/lib/systemd/user /etc/xdg/autostart /usr/share/dbus-1/services"
        self.laptop.root(
            f"find {folders} -regextype egrep -iregex '.*/[^/]*({_NEEDLESS}).*' -delete"
        )

    def configure(self, line=""):
        """`line` is the one that set-up said to add."""
        self.laptop.write(f"{CONFIG}/autostart/editor.desktop", _AUTOSTART, "owner")

    def log_in(self):
        profile = f'[ "$(tty)" = /dev/tty1 ] && {{ {self.login}; }} >~/desktop.log 2>&1\n'
        self.laptop.write("/home/owner/.bash_profile", profile, "owner")
        self.laptop.write("/etc/systemd/system/getty@tty1.service.d/autologin.conf", _AUTOLOGIN)
        self.laptop.root("systemctl daemon-reload && systemctl restart getty@tty1")

    def is_locked(self):
        session = "$(loginctl show-user owner -P Display)"
        return self.laptop.root(f"loginctl show-session {session} -P LockedHint") == "yes"

    def endanger_the_focus(self):
        """See that a nudge down and right would take it from the prompt to the editor."""
        self.laptop.nudge(-2000, -2000)
        time.sleep(3)
        self.laptop.nudge(30, 60)

    def open_window(self, app):
        self.laptop.start(f"exec foot --title=canary --app-id={app}")

    def log_in_again(self):
        """The console does so by itself."""

    def show_editor(self):
        """Called once the editor runs, to put it in front."""


class Sway(Desktop):
    layer, logout = "sway", "swaymsg exit"
    # It takes the seat and the keyboards from logind, but draws in memory, which survives a sleep.
    login = "WLR_BACKENDS=headless,libinput WLR_RENDERER=pixman exec sway"
    hardware = "-smp 1"
    _TREE = f"swaymsg -s {RUNTIME}/sway-ipc.1000.$(pgrep -nx sway).sock -t get_tree"

    def configure(self, line=""):
        lines = ("xwayland disable", "output * resolution 640x480", "swaybg_command -", "exec mako")
        lines += ("input * repeat_rate 0",)
        text = "\n".join([*lines, f"exec sh {SESSION}", line, ""])
        self.laptop.write(f"{CONFIG}/sway/config", text, "owner")

    def is_locked(self):
        """Whether swaylock runs, and sway has taken the keyboard from every window."""
        has_focus = f"{self._TREE} | grep '\"focused\": true'"
        return self.laptop.succeeds(f"pgrep -x swaylock && ! {has_focus}")

    def endanger_the_focus(self):
        """Here the focus moves only as the pointer crosses an edge, such as the prompt's."""
        self.laptop.owner("swaymsg seat - cursor set 320 305")


class Hyprland(Desktop):
    layer = "hyprland"
    login = "exec start-hyprland"
    logout = "hyprctl dispatch 'hl.dsp.exit()'"
    _CONFIG = f"""hl.monitor({{ output = "", mode = "800x600", position = "auto", scale = 1 }})
hl.config({{
    animations = {{ enabled = false }},
    decoration = {{ blur = {{ enabled = false }}, shadow = {{ enabled = false }} }},
    misc = {{ disable_hyprland_logo = true, allow_session_lock_restore = true }},
    input = {{ repeat_rate = 0 }},
    xwayland = {{ enabled = false }},
    ecosystem = {{ no_update_news = true, no_donation_nag = true }},
}})
hl.on("hyprland.start", function() hl.exec_cmd("mako & sh {SESSION}") end)
"""
    _HYPRLOCK = """animations {
  enabled = false
}
background {
  color = rgb(20, 30, 50)
}
input-field {
  size = 250, 50
  fade_on_empty = false
}
"""

    def configure(self, line=""):
        self.laptop.write(f"{CONFIG}/hypr/hyprland.lua", f"{self._CONFIG}{line}\n", "owner")
        self.laptop.write(f"{CONFIG}/hypr/hyprlock.conf", self._HYPRLOCK, "owner")

    def is_locked(self):
        asked = f"runuser -u owner -- env XDG_RUNTIME_DIR={RUNTIME} hyprctl -i 0 locked"
        # hyprctl gives up on a compositor that is drawing slowly.
        return self.laptop.root(f'until said=$({asked}); do sleep 1; done; echo "$said"') == "true"


class Gnome(Desktop):
    """Its lock screen needs GDM."""

    layer = "gnome"
    logout = "gnome-session-quit --no-prompt"
    _SETTINGS = """[org.gnome.desktop.interface]
enable-animations=false
enable-hot-corners=false
[org.gnome.desktop.peripherals.keyboard]
repeat=false
[org.gnome.desktop.session]
idle-delay=0
[org.gnome.desktop.background]
picture-options='none'
[org.gnome.shell]
welcome-dialog-last-shown-version='999'
"""

    def log_in(self):
        schemas = "/usr/share/glib-2.0/schemas"
        self.laptop.write(f"{schemas}/99_tests.gschema.override", self._SETTINGS)
        automatic = "[daemon]\nAutomaticLoginEnable=true\nAutomaticLogin=owner\n"
        self.laptop.write("/etc/gdm3/daemon.conf", automatic)
        self.laptop.root(f"glib-compile-schemas {schemas} && udevadm settle --timeout 600")
        self.log_in_again()

    def log_in_again(self):
        self.laptop.root("systemctl restart gdm")

    def show_editor(self):
        """A session begins in the overview."""
        has_started = "journalctl -qg 'GNOME Shell started' _PID=$(pgrep -nx gnome-shell)"
        self.laptop.root(f"until {has_started}; do sleep 3; done")
        self.laptop.owner(
            "busctl --user set-property org.gnome.Shell /org/gnome/Shell org.gnome.Shell"
            " OverviewActive b false"
        )


class Plasma(Desktop):
    layer = "plasma"
    # Painting in software is much quicker than emulated OpenGL.
    login = "KWIN_COMPOSE=Q QT_QUICK_BACKEND=software exec startplasma-wayland"
    logout = "busctl --user call org.kde.Shutdown /Shutdown org.kde.Shutdown logout"
    _SETTINGS: ClassVar = {
        "kdeglobals": "[KDE]\nAnimationDurationFactor=0\n",
        "ksplashrc": "[KSplash]\nEngine=none\nTheme=None\n",
        "kscreenlockerrc": "[Daemon]\nAutolock=false\n",
        "ksmserverrc": "[General]\nloginMode=emptySession\n",
        "kcminputrc": "[Keyboard]\nKeyRepeat=nothing\n",
    }

    def configure(self, line=""):
        super().configure()
        for name, text in self._SETTINGS.items():
            self.laptop.write(f"{CONFIG}/{name}", text, "owner")

    def endanger_the_focus(self):
        """No new window gets it either."""
        settings = "[Windows]\nFocusStealingPreventionLevel=4\nFocusPolicy=FocusFollowsMouse\n"
        self.laptop.write(f"{CONFIG}/kwinrc", settings, "owner")
        self.laptop.owner("busctl --user call org.kde.KWin /KWin org.kde.KWin reconfigure")
        super().endanger_the_focus()


DESKTOPS = {one.layer: one for one in (Sway, Gnome, Plasma, Hyprland)}
