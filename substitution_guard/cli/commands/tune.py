"""`guardctl tune`."""

import re
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Any, NamedTuple

import click

from ...durations import exact, seconds, spoken
from ...errors import BadInput, GuardError
from ...evaluation.tuning import FEWEST_ALLOWED, FEWEST_SCORES, Record, with_challenge_below
from ...profile.files import load_profile
from ...profile.models import Profile
from ...storage.paths import Home
from ..client import Client
from ..options import complete_profile, parsed_by
from ..own_profile import changed_content, in_force, put_in_force
from ..views.layout import table, wrapped
from ..views.output import echo_json, echo_lines, json_option
from ..views.wording import counted

PERIODS = {"hour": "1h", "day": "1d", "week": "7d", "month": "30d"}
SHIPPED = ("relaxed", "balanced", "strict")


class Rate(NamedTuple):
    alarms: float
    period: float

    def __str__(self) -> str:
        return f"{self.alarms:g} in {exact(self.period)}"


@parsed_by
def _rate(text: str) -> Rate:
    if match := re.fullmatch(r"(\d{1,6}(?:\.\d{1,6})?) ?/ ?(\w+)", text):
        rate = Rate(float(match[1]), seconds(PERIODS.get(match[2], match[2])))
        if all(rate):
            return rate
    raise ValueError("expected a rate above 0, such as 1/week, 2/day or 1/14d")


@parsed_by
def _confidence(text: str) -> float:
    if not re.fullmatch(r"0?\.\d+|0|1(\.0+)?", text):
        raise ValueError("expected a number from 0 to 1, such as 0.4")
    return float(text)


@click.command(epilog="Example: guardctl tune --rate 1/week --write")
@click.option(
    "--rate",
    type=_rate,
    default="1/day",
    show_default=True,
    metavar="N/PERIOD",
    help="The prompts that you can live with, those after pauses included.",
)
@click.option("--challenge-below", type=_confidence, metavar="0..1", help="Try this threshold.")
@click.option("--lock-below", type=_confidence, metavar="0..1", help="Try this threshold.")
@click.option(
    "--profile",
    "names",
    multiple=True,
    metavar="NAME_OR_FILE",
    shell_complete=complete_profile,
    help="Try this, not the shipped ones; repeat it.",
)
@click.option("--write", is_flag=True, help="Put the proposed or given thresholds in force.")
@json_option
@click.pass_obj
def tune(
    home: Home,
    rate: Rate,
    challenge_below: float | None,
    lock_below: float | None,
    names: tuple[str, ...],
    write: bool,
    as_json: bool,
) -> None:
    """See what other thresholds would have done, and choose.

    It runs the stored scores again, and proposes the strictest thresholds that keep to the rate.
    Only --write changes your profile. It keeps the comments, and needs the PIN.
    """

    client = Client(home)
    current, _ = in_force(client)
    tried = {name: load_profile(name) for name in names or SHIPPED} | {"in force": current}
    given = _given(current, challenge_below, lock_below)
    record = Record(client.past())
    if not record.scores:
        raise GuardError("no scores are stored yet; they begin after a few sentences")
    needs = FEWEST_ALLOWED * rate.period / rate.alarms
    chosen = given or record.propose(current, rate.alarms * record.span / rate.period)
    if chosen is not None:
        tried["given" if given else "proposed"] = chosen
    result = {
        "span": record.span,
        "scores": record.scores,
        "doubtful_stretches": record.doubtful,
        "rate": rate._asdict(),
        "span_needed": needs,
        "profiles": [_row(name, one, record) for name, one in tried.items()],
        "proposal": None if given or chosen is None else _thresholds(chosen),
        "caveats": list(_caveats(record, current, list(tried.values()))),
    }
    if as_json:
        echo_json(result)
    else:
        echo_lines(_told(result, rate, chosen, is_given=bool(given), write=write))
    if not write:
        return
    if chosen is None:
        raise GuardError("nothing was written: the history supports no thresholds for that rate")
    _write(client, chosen, as_json)


def _given(current: Profile, challenge: float | None, lock: float | None) -> Profile | None:

    if challenge is None and lock is None:
        return None
    given = current if challenge is None else with_challenge_below(current, challenge)
    if lock is not None and lock > given.policy.challenge_below:
        raise BadInput(f"--lock-below is above challenge_below ({given.policy.challenge_below:g})")
    return given if lock is None else given.with_policy(lock_below=lock)


def _thresholds(profile: Profile) -> dict[str, float]:
    return profile.policy.model_dump(include={"challenge_below", "lock_below", "absence"})


def _row(name: str, profile: Profile, record: Record) -> dict[str, Any]:
    return {"name": name, **_thresholds(profile), **asdict(record.rehearse(profile))}


def _caveats(record: Record, current: Profile, tried: list[Profile]) -> Iterator[str]:
    if record.doubtful:
        yield (
            f"{counted(record.doubtful, 'alarm')} not passed, nor claimed as yours, may have "
            "been somebody else's. The scores that led there count only under Stopped. If one "
            "was yours: guardctl answer me ID"
        )
    yield (
        "The counts take all other scores for yours. They are estimates: a real prompt starts "
        "the scoring afresh, and teaches the guard. How soon a stranger is stopped is not in "
        "them: `guardctl drill` shows that."
    )
    if any(one.policy.prove_on_return for one in tried):
        yield "After pauses counts the prompts that came before you were recognised again."
    if any(one.policy.rules for one in tried):
        yield "Rules are left out, since the focus and the place are not stored."
    if any(one.groups != current.groups for one in tried):
        yield "Groups' weights count, but the scores are those of the members in use at the time."
    if not current.policy.respond:
        yield "Your profile only observes. To guard: guardctl profile use balanced"


def _told(
    result: dict[str, Any], rate: Rate, chosen: Profile | None, is_given: bool, write: bool
) -> Iterator[str]:
    span, doubtful = spoken(result["span"]), result["doubtful_stretches"]
    yield f"In {span} of history ({counted(result['scores'], 'score')}), you would have met:"
    header = [
        "Profile",
        "Thresholds",
        "Absence",
        "Prompts",
        "Locks",
        "After pauses",
        *["Stopped"] * bool(doubtful),
    ]
    rows = (
        [
            row["name"],
            f"{row['challenge_below']:g} / {row['lock_below']:g}",
            exact(row["absence"]),
            *(str(row[count]) for count in ("challenges", "locks", "returns")),
            f"{row['stopped']} of {doubtful}",
        ][: len(header)]
        for row in result["profiles"]
    )
    yield from ("", *table(header, rows), "")
    for caveat in result["caveats"]:
        yield from wrapped(caveat, "- ")
    yield ""
    if is_given:
        advice = "" if write else "Add --write to put the given thresholds in force."
    elif result["span"] < result["span_needed"] or result["scores"] < FEWEST_SCORES:
        advice = (
            f"That is too little history to show a rate of {rate}: it takes "
            f"{spoken(result['span_needed'])} and {FEWEST_SCORES} scores. Until then --write "
            "takes only thresholds that you give with --challenge-below."
        )
    elif chosen is None:
        advice = f"No thresholds keep to {rate}. If you have changed, try `guardctl relearn`."
    else:
        advice = f"The proposed thresholds are the strictest that kept to {rate}."
        advice += "" if write else " Add --write to put them in force."
    yield from wrapped(advice) if advice else ()


def _write(client: Client, chosen: Profile, is_quiet: bool) -> None:

    new, old = _thresholds(chosen), _thresholds(in_force(client)[0])
    values: dict[tuple[str, ...], str] = {
        ("policy", key): f"{new[key]:.12g}" for key in ("challenge_below", "lock_below")
    }
    if new["absence"] != old["absence"]:
        values["policy", "absence"] = exact(new["absence"])
    content = changed_content(client, values)
    with redirect_stdout(sys.stderr if is_quiet else sys.stdout):
        put_in_force(client, content)
