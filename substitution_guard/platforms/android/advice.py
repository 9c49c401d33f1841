"""What only the owner can do, as `setup` and `doctor` say it. Later lines are commands."""

_GRANT = "\n  adb shell pm grant com.termux android.permission."

BATTERY = (
    "In Android's settings, set the battery use of Termux, Termux:API and Termux:Boot to "
    "Unrestricted, or Android will freeze them."
)
API = (
    "Run `pkg install termux-api`, install the Termux:API app from the store that Termux came "
    f"from (F-Droid or GitHub), and open it once. {BATTERY}"
)
BOOT = (
    "To start with the phone, install the Termux:Boot app and open it once. Until the next boot, "
    "keep a session open or run termux-wake-lock."
)
PERMISSIONS = (
    'Give Termux:API the location permission ("Allow all the time"). Allow both it and Termux to '
    'send notifications, and to "Display over other apps", without which no prompt can open. If '
    'Android refuses, choose "Allow restricted settings" in the menu of the app\'s info page.'
)
MOTION = (
    "Without motion, no snatch is noticed. Keep a Termux session open or run termux-wake-lock, "
    f"and run no other termux-sensor. {BATTERY}"
)
LOCK = (
    "Set a PIN, pattern or password in Android's settings. Without adb, Shizuku or root, have "
    "response.lock_command ask the Key Mapper app, as `guardctl manual without-adb` shows."
)
PHANTOMS = (
    'Android 12 and later kill an app\'s "phantom" child processes. From Android 14, turn on '
    'Developer options, "Disable child process restrictions". On 12L and 13 run the first of '
    "these, and on 12 the second:"
    "\n  adb shell settings put global settings_enable_monitor_phantom_procs false"
    "\n  adb shell device_config put activity_manager max_phantom_processes 2147483647"
)
THIRD_LEVEL = (
    "For the third level, set up Shizuku's rish; or turn on Wireless debugging, which lasts only "
    "while the phone is on Wi-Fi, and run these with the two ports that it shows:"
    "\n  pkg install android-tools"
    "\n  adb pair 127.0.0.1:PAIRING_PORT"
    "\n  adb connect 127.0.0.1:PORT"
)
SECOND_LEVEL = (
    "For the second level, run these once, in this order: Android closes Termux at the last. "
    "`guardctl manual phone` tells how to connect adb, which also gives the third level."
    f"{_GRANT}DUMP{_GRANT}PACKAGE_USAGE_STATS{_GRANT}READ_LOGS"
)
