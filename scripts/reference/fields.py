"""The names that outside scripts read, and what each means. A test compares them with a guard's."""

STATUS = {
    "state": "`learning`, `guarding`, `challenging`, `locked` or `paused`",
    "confidence": "from 0 to 1. It falls with a pause too",
    "recent": "the confidence after each of the last few steps",
    "verified": "true or false",
    "who": "null, `owner`, the name of somebody trusted, or `accepted` after a PIN",
    "verification": "what being verified was `ended_by`, or null; whether it `can_recognise` "
    "anybody yet; and `budget_left`: null, or from 0 at a prompt to 1 at being verified",
    "fused": "the modified MP of the groups' present opinions, or null",
    "groups": "for each that is on: `u` or null, each classifier's output in `members`, "
    "`evidence`, its `weight` in `fused`, its `age`, why it `abstains`, `progress` from 0 to 1, "
    "and `mature` once that is 1",
    "unused_groups": "those that no collector feeds and that have learnt nothing",
    "collectors": "for each: `available` and `detail`. The guard's own have `needed` and `fix`, "
    "and those of companions have how many are `near`",
    "blind": "whether no keys or pointer reach it",
    "devices": "each one's `name`, and whether it is `here`, `known` and `exempt`",
    "apps_seen": "the applications that had the focus lately, the latest first",
    "profile": "the profile's name or file",
    "policy": "its `policy` section",
    "thresholds": "`challenge_below` and `lock_below`, after the rules",
    "pause": "null, or `why` (`pause`, `guest` or `drill`) and `ends_in`",
    "drill": "null, or the latest drill's `keys`, `alarms` and `ends_in`",
    "last_alarm": "null, or an [alarm](#an-alarm)",
    "notices": "sentences that need the owner's attention",
    "platform": "its `name`, and a phone's `level`",
    "pin_set": "true or false",
    "version": "the running guard's",
}
ALARM = {
    "id": "as `explain` and `answer` take it",
    "t": "when it was raised",
    "confidence": "at that moment",
    "action": "`challenge`, which asks for the PIN, or `lock`",
    "cause": "`scores`, `new device`, `tripwire`, `tampering` or `unverified`. Alarms from "
    "earlier versions lack it",
    "reason": "the group most to blame, or a cause such as `keys at inhuman speed`",
    "causes": "each `group`'s `doubt`, and its `members`' `name`, `u`, `weight` and `finding`",
    "device": "the one that raised it, or null",
    "prompt": "how the prompt ended, or null",
    "choice": "what was chosen with the PIN, such as `me`, `guest` or `allow`; null, or missing",
    "wrong_pins": "how many were tried",
    "ended": "`passed`, `locked`, `could not lock`, `interrupted` if the guard was killed "
    "meanwhile, or null while it is open",
    "cleared_after": "how long until the PIN or the password was given, or null",
    "answer": "`me` or `not me`, once given",
}
VISIT = {
    "id": "as `explain` and `answer` take it",
    "t": "when it began",
    "seconds": "how long it lasted",
    "keys": "rounded up to five",
    "clicks": "clicks and touches",
    "apps": "the names of up to eight applications",
    "ended": "`left` or `alarm`",
    "alarm": "that alarm's `id`, or null",
    "answer": "`me` or `not me`, once given",
}
MEMBERS = {
    "typing": "`hold`: how long keys are down (`hold`, the earlier key's `lead_hold`, and "
    "`hold_change`); `flight`: the times between keys (`flight`, `gap` and `release_gap`); "
    "`pattern`: all of those together. For taps, `rhythm`, and on a `touchscreen` `soft_rhythm`",
    "pointer": "the parts of a stroke: `path`, `detail`, `texture`, `approach`, `landing`, "
    "`click`, `hold`, `repeat`, `departure`, `drag` and `wheel`",
    "touch": "one for each direction of swipe",
    "gait": "`stride`",
    "apps": "`names`, `order`, `dwell`, `novelty` and `time`",
    "mobility": "`place`, `time of day`, `time of week` and `moves`",
}
# By the entry's `event`.
JOURNAL = {
    "pause": "the `seconds` planned, and how long it `lasted`",
    "guest": "the same",
    "drill": "the same, and the `lowest` confidence",
    "back-off": "the `seconds` for which a way of typing is accepted, after three false alarms",
    "blind": "how long it `lasted`",
    "recognised": "the `name` of another person who was there",
    "trusted": "the `name` of a way of typing that is now trusted",
    "start": "`version` and `profile`",
    "stop": "`was_guarding`",
    "lock_after_stop": "`has_locked`. The guard had gone, and the lock was tried without it",
    "wrong_pin": "`where`: `prompt`, `shell`, `command` or the request; `was_barred` in a wait",
    "pin": "`how`: `set`, `cleared`, `reset` or `reset refused`",
    "profile": "`source`, and the settings that `changed`",
    **dict.fromkeys(("enroll", "relearn", "import", "forget", "trust"), "`groups`"),
    "undo": "the time that it went back `to`",
    "answer": "`alarm` and `answer`",
    "unproven_claim": "none. An alarm was claimed, and the PIN was not given",
}
# By the command that prints them.
OUTPUTS = {
    "status": "[below](#status). With `--watch`, a line at each change",
    "doctor": "`ok`, and `checks`: each has `name`, `ok`, `detail`, `fix` and `needed`",
    "history": "`alarms`, `visits` and `journal`, as below. Each entry also has a `summary`",
    "explain": "a visit; or an alarm with `summary`, `reasons` (`group`, `share`, `findings`), "
    "the confidences of its `lead_up`, and its `visit`",
    "report": "`t`, `state`, `profile`, `thresholds`, `alarms`, `visits`, `journal`, `stored`, "
    "`files`",
    "drill": "`keys`, and `alarms` with the `keys` typed by then",
    "tune": "`span`, `scores`, `profiles` (`name`, `challenge_below`, `lock_below`, `absence`, "
    "`challenges`, `locks`, `returns`, `stopped`), `proposal`, `caveats`",
    "profile list": "`profiles`",
    "profile show": "`source`, `in_force`, and `settings` (`value`, `file`, `line`)",
    "profile schema": "a JSON Schema",
    **dict.fromkeys(
        ("companion", "tether"),
        "`devices` (`id`, `name`, `near`, `chosen`), and `unavailable`: why a source could not "
        "be asked",
    ),
    "protect": "`protected`, `seen`",
    "people": "`people` and `not_yet_trusted`: each has `name`, `kind` (`owner`, `way` or "
    "`person`), a way's `days`, and the progress of its `groups`",
    "demo": "`generated`; `steps` (`who`, `scene`, `keys`, `clicks`, `confidence`, `verified`, "
    "`alarm`); and the `notice` afterwards, or null",
    "enroll": "`groups`: each has `progress` and `mature`",
    "score": "a line a trace: `trace`, `groups`, and `score` from 0 to 1, or null. Over 0.5 "
    "speaks for the owner",
    "replay": "a line an update: `trace`, `t`, `confidence`, `verified`, `groups`, and `action`: "
    'null, `"challenge"` or `"lock"`',
    "evaluate": "`results`: each has `protocol`, `set` and its figures",
    **dict.fromkeys(("reproduce modified-mp", "reproduce tupso"), "see [papers](../papers.md)"),
}
ENVIRONMENT = {
    "GUARDCTL_HOME": "read in place of `--home`",
    "NO_COLOR": "turns colour off, as a pipe does",
    "SUBSTITUTION_GUARD_INPUT_DIR": "a folder to use in place of `/dev/input`",
    "SUBSTITUTION_GUARD_USB_ROOT": "a folder to use in place of `/`, for USB devices",
    "GUARD_ACTION": "set for `alarm_command` and `outcome_command`: the alarm's `action`",
    "GUARD_REASON": "set for both: its `reason`",
    "GUARD_ID": "set for `outcome_command`: its `id`",
    "GUARD_PROMPT": "likewise: its `prompt`",
    "GUARD_WRONG_PINS": "likewise: its `wrong_pins`",
    "GUARD_OUTCOME": "likewise: `passed`, `locked` or `could not lock`; and after your answer "
    "`owner` or `intruder`",
}
