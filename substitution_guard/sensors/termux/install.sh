#!/bin/sh
# Installs Substitution Guard in Termux. From a checkout:  sh sensors/termux/install.sh
# Run it again after `pkg upgrade` has brought a new Python.
set -eu

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

[ -n "${PREFIX:-}" ] && command -v pkg >/dev/null || fail "this script is for Termux, on Android"
checkout=$(cd "$(dirname "$0")/../.." && pwd)
[ -f "$checkout/pyproject.toml" ] || fail "at the top of a checkout, run: sh sensors/termux/install.sh"
venv=$PREFIX/opt/substitution-guard

# Termux supports no partial upgrade: a new package may need newer libraries than those here.
pkg upgrade -y || fail "pkg upgrade failed. To choose another mirror: termux-change-repo"
# PyPI has no Android wheels of numpy, scipy or pydantic-core. Rust builds the last.
pkg install -y python python-pip python-numpy python-scipy rust termux-api termux-services ||
    fail "pkg failed. On a 32-bit phone scipy needs another repository: pkg install tur-repo"
python -m venv --system-site-packages --without-pip "$venv"

# The desktop's libraries are those with a marker. pip cannot be left to judge the markers, since
# some of Termux's Pythons call themselves "linux".
python - "$checkout/pyproject.toml" >"$venv/requirements.txt" <<'PYTHON'
import sys, tomllib

with open(sys.argv[1], "rb") as file:
    needs = tomllib.load(file)["project"]["dependencies"]
print("\n".join(need for need in needs if "sys_platform" not in need))
PYTHON

echo "pip now compiles pydantic-core. Allow an hour, on the charger, with Termux in front." >&2
# Parallel builds fail at random in Termux, with "Text file busy".
export CARGO_BUILD_JOBS=1
# pip builds in a new folder each time. What is compiled here outlasts a run that is cut short.
export CARGO_TARGET_DIR="$venv/build"
# The level that Python was built for, not the phone's, or pip refuses the wheel that it has built.
level=$(python -c 'import sys; print(sys.getandroidapilevel())')
ANDROID_API_LEVEL=$level "$venv/bin/python" -m pip install --requirement "$venv/requirements.txt" ||
    fail "pip failed. Run this script again: it keeps the libraries that it has compiled"
rm -rf "$CARGO_TARGET_DIR"
"$venv/bin/python" -m pip install --no-deps "$checkout"
ln -sf "$venv/bin/guardctl" "$PREFIX/bin/guardctl"

echo "Installed. Open a new Termux session, which starts termux-services, and run: guardctl setup"
