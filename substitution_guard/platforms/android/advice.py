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
    'Give Termux:API the location permission ("Allow all the time"), and give both it and Termux '
    '"Display over other apps", without which no prompt can open.'
)
PHANTOMS = (
    'Android 12 and later kill an app\'s "phantom" child processes. From Android 14, turn on '
    'Developer options, "Disable child process restrictions". On 12L and 13 run the first of '
    "these, and on 12 the second:"
    "\n  adb shell settings put global settings_enable_monitor_phantom_procs false"
    "\n  adb shell device_config put activity_manager max_phantom_processes 2147483647"
)
THIRD_LEVEL = "For the third level, set up Shizuku's rish, or `adb connect 127.0.0.1:PORT`."
SECOND_LEVEL = (
    f"{THIRD_LEVEL} For the second, run these once:"
    f"{_GRANT}DUMP{_GRANT}READ_LOGS{_GRANT}PACKAGE_USAGE_STATS"
)
