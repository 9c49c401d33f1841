# Follows every stop of a guard or an agent:  sh warn-if-broken.sh GUARDCTL...
# It is not Python, so that it can still warn when Python is what has broken.

[ "${SERVICE_RESULT-}" = success ] && exit

# One warning serves a whole run of failed starts.
warned=${XDG_RUNTIME_DIR:-$HOME/.cache}/substitution-guard.warned
[ -n "$(find "$warned" -mmin -10 2>/dev/null)" ] && exit
# Listing the commands loads them all, with their libraries.
"$@" --help >/dev/null && exit

summary='The guard cannot start'
body='Nothing is guarded. Its Python has probably been upgraded or removed. Install it again,'
body="$body as with \"pipx reinstall substitution-guard\", and then repeat \"guardctl setup\"."
echo "$summary. $body" >&2
server=org.freedesktop.Notifications
if busctl --user call $server /org/freedesktop/Notifications $server Notify 'susssasa{sv}i' \
    'Substitution Guard' 0 '' "$summary" "$body" 0 1 urgency y 2 0 >/dev/null ||
    notify-send --urgency=critical --app-name='Substitution Guard' "$summary" "$body"; then
    touch "$warned"
fi
