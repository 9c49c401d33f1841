"""The rules of the desktop's prompt, with a scripted dialog and a clock that skips every wait."""

import asyncio

import pytest

from substitution_guard.engine.alarm import Outcome
from substitution_guard.platforms.linux.prompting.dialog import Dialog, NoKeys, NoPrompt, Said
from substitution_guard.storage.pin import Shape, hash_pin
from substitution_guard.storage.pin_gate import PinGate
from substitution_guard.storage.store import Store

from ...rigs.guard import PIN
from ...rigs.prompts import challenge
from ...rigs.simulation import SkippingLoop

PAUSE = 1.5


class Scripted(Dialog):
    """A text is typed at ten keys a second, a number is a wait, and an error is raised."""

    name = "scripted"

    def __init__(self, *script):
        self.forms, self._said = [], self._play(script)

    async def _play(self, script):
        field = ""
        for step in script:
            if isinstance(step, Exception):
                raise step
            if isinstance(step, tuple):
                yield step
            elif isinstance(step, float):
                await asyncio.sleep(step)
            for letter in step if isinstance(step, str) else "":
                await asyncio.sleep(0.1)
                yield Said.KEY, ""
                if letter in "\n\x1b":
                    yield Said.ENTRY if letter == "\n" else Said.CANCEL, field
                field = "" if letter == "\n" else field + letter.strip("\x1b")
        await asyncio.Event().wait()

    async def start(self):
        pass

    def show(self, form):
        self.forms.append(form)

    async def hear(self):
        return await anext(self._said)

    async def close(self):
        pass


def ask(*dialogs, pin=PIN):
    """Return the outcome, every guess that was compared with the PIN, and the choice."""
    guesses = []

    async def check(entry, follows_text):
        guess = Shape.of(pin).guess_in(entry) if follows_text else entry
        guesses.extend(filter(None, [guess]))
        return guess and guess == pin

    async def scene():
        prompt = challenge(dialogs, check, fingerprint=False)
        return await prompt.run(), guesses, prompt.choice

    with asyncio.Runner(loop_factory=SkippingLoop) as runner:
        return runner.run(scene())


@pytest.mark.parametrize("pin", [PIN, "correct horse"])
@pytest.mark.parametrize(
    "before", [[], ["the rest"], ["room 12"], ["the rest", PAUSE], ["so\nit is\n"], ["i\x1b:w"]]
)
def test_the_pin_passes_at_the_first_try_whatever_ran_into_the_prompt(before, pin):
    assert ask(Scripted(*before, pin + "\n"), pin=pin)[:2] == (Outcome.PASSED, [pin])


def test_a_guesser_has_three_guesses_however_they_are_typed():
    wrong = ["0000", "1111", "2222"]
    assert ask(Scripted(PAUSE, "0000\n1111\n2222\n4711\n"))[:2] == (Outcome.WRONG, wrong)
    in_sentence = Scripted("47110000\nx1111\n4711\n4711\n", PAUSE, "2222\n4711\n")
    assert ask(in_sentence)[:2] == (Outcome.WRONG, wrong)


def test_after_the_sentence_only_the_pin_itself_passes():
    assert ask(Scripted(PAUSE, "04711\n4711\n"))[1] == ["04711", PIN]


def test_no_sentence_spends_the_last_try():
    lines = "as i was saying\n" * 5
    assert ask(Scripted(lines, PAUSE, "horses\n"), pin="horses")[0] is Outcome.PASSED


def test_escape_cancels_once_the_sentence_is_over():
    assert ask(Scripted("the rest", PAUSE, "\x1b"))[0] is Outcome.CANCELLED


def test_it_counts_down_to_the_deadline_and_calls_a_wrong_pin_wrong():
    dialog = Scripted(PAUSE, "0000\n")
    assert ask(dialog)[0] is Outcome.SILENCE
    counted = list(dict.fromkeys(form.countdown for form in dialog.forms))
    assert counted[:60] == [f"The screen locks in {left} s" for left in range(60, 0, -1)]
    assert (dialog.forms[-1].remark, dialog.forms[-1].is_wrong) == (
        "Wrong PIN. Tries left: 2",
        True,
    )


@pytest.mark.parametrize(("picked", "taken"), [("guest", "guest"), ("not offered", "me")])
def test_it_returns_the_choice_that_was_taken(picked, taken):
    dialog = Scripted(PAUSE, (Said.CHOICE, picked), PIN + "\n")
    assert ask(dialog) == (Outcome.PASSED, [PIN], taken)
    assert dialog.forms[-1].choice == taken


def test_the_interrupted_sentence_chooses_nothing():
    dialog = Scripted("ls \t", (Said.CHOICE, "guest"), PAUSE, PIN + "\n")
    assert ask(dialog) == (Outcome.PASSED, [PIN], "me")
    assert {form.choice for form in dialog.forms} == {"me"}


def test_a_missing_dialog_gives_way_to_the_next_and_one_without_the_keys_does_not():
    assert ask(Scripted(NoPrompt()), Scripted(PIN + "\n"))[0] is Outcome.PASSED
    assert ask(Scripted(NoKeys(Outcome.LEFT)), Scripted(PIN + "\n"))[0] is Outcome.LEFT


def test_a_pin_from_an_earlier_version_is_found_in_a_sentence_once_it_has_been_given(tmp_path):
    store = Store(tmp_path / "guard.db")
    store.write_facts({"pin": hash_pin("cafe\u0301 1")})
    assert PinGate(store).guess_in("the caf\xe9 1") is None
    assert PinGate(store).check("caf\xe9 1")
    assert PinGate(store).guess_in("the cafe\u0301 1") == "caf\xe9 1"
    PinGate(store).change(PIN)
    assert [PinGate(store).guess_in(text) for text in ("a 04711", "a 711")] == [PIN, None]
