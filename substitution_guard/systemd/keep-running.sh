# Restarts the guard where there is no systemd:  sh keep-running.sh FOLDER GUARDCTL...
# FOLDER gets the log, and the process ids of this script and of the guard.

folder=$1
shift
"$@" status >/dev/null 2>&1 && exit
umask 077
mkdir -p "$folder" && exec </dev/null >"$folder/guard.log" 2>&1 || exit

trap 'is_ending=yes; [ -z "$guard" ] || kill "$guard"' HUP INT TERM
is_ending='' guard='' starts=0 since=0
while [ -z "$is_ending" ]; do
    now=$(date +%s)
    [ $((now - since)) -gt 300 ] && starts=0 since=$now
    [ $((starts += 1)) -gt 10 ] && break

    # Its deputy locks if it crashes or is killed. Told that this is a failure, it does so once.
    GUARD_ENDS_WITH_DISPLAY=yes SERVICE_RESULT=signal "$@" run &
    guard=$!
    # In one step: to `guardctl restart`, an empty file would mean that this script has given up.
    echo "$$ $guard" >"$folder/pids.$$" && mv -f "$folder/pids.$$" "$folder/pids"
    wait "$guard"
    status=$?
    if [ -n "$is_ending" ]; then # The signal cut the wait short.
        wait
        status=0
    fi
    guard=

    case $status in
    0) ;;
    2 | 69) break ;; # A bad profile will not mend itself, nor a display return.
    *) sh "${0%/*}/warn-if-broken.sh" "$@"; sleep 2 ;;
    esac
done
rm -f "$folder/pids"
