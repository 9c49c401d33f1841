"""Which dialog an alarm would open here, and what to install for a better one."""

import asyncio
from collections.abc import Sequence
from typing import Never

from ...host.checks import Check
from ...host.tasks import first_of
from ...prompt import TITLE
from .. import session
from ..desktops.catalogue import current_desktop
from ..prompting.catalogue import dialogs
from ..prompting.dialog import Dialog, Form, NoKeys, NoPrompt, Said
from ..prompting.pinentry import Pinentry

ANSWERS_WITHIN = 20.0
SHOWN_FOR = 60
TEST = Form(
    title=TITLE,
    heading="This is only a test",
    why="To try the prompt, type anything and press Enter.",
    remark="",
    is_wrong=False,
    finger="",
    countdown="",
    share_left=1.0,
    choices={},
    choice=None,
    cancel="Cancel",
)
_WITHOUT_WINDOWS = ("curses", "tty", "emacs")


async def prompt_check(chosen: Sequence[str] | None, is_shown: bool) -> Check:
    """It is not needed: without a prompt, an alarm locks at once."""
    if not session.has_display():
        return Check("prompt", False, "there is no display", session.IN_THE_DESKTOP, needed=False)
    fix = "Correct response.pinentry in the profile, or remove it." if chosen else _advice()
    faults = []
    for dialog in dialogs(chosen, focus=None):
        try:
            found = f"{dialog.name} {await _try(dialog, is_shown)}"
        except (NoPrompt, NoKeys) as why:
            faults.append(str(why))
        except TimeoutError:
            faults.append(f"{dialog.name} gave no answer in time")
        else:
            if chosen or not isinstance(dialog, Pinentry):
                return Check("prompt", True, found, needed=False)
            faults.append(f"in its place {found}")
            break
        finally:
            await dialog.close()
    return Check("prompt", False, "; ".join(faults), fix, needed=False)


def prompt_advice() -> list[str]:
    """For set-up, which has said already when GNOME's extension will start."""
    if not session.has_display() or _needs_extension():
        return []
    check = asyncio.run(prompt_check(None, is_shown=False))
    return [] if check.ok else _advice().replace("\n", "\n  ").splitlines()


def _needs_extension() -> bool:
    return current_desktop().draws_prompt and session.is_wayland()


def _advice() -> str:
    if _needs_extension():
        return "Run `guardctl setup`, and log in again: GNOME's extension draws the prompt."
    packages = "python3-gi gir1.2-gtk-3.0" + " gir1.2-gtklayershell-0.1" * session.is_wayland()
    return f"Install what the guard's own prompt needs. On Debian:\nsudo apt install {packages}"


async def _try(dialog: Dialog, is_shown: bool) -> str:
    async with asyncio.timeout(ANSWERS_WITHIN):
        await dialog.start()
    if isinstance(dialog, Pinentry) and dialog.flavour.endswith(_WITHOUT_WINDOWS):
        raise NoPrompt(f"{dialog.name} cannot open a window here")
    if not is_shown:
        return "answers; to see it: guardctl doctor --prompt"
    return await first_of(_count_down(dialog), _take_entry(dialog))


async def _count_down(dialog: Dialog) -> Never:
    for left in range(SHOWN_FOR, 0, -1):
        dialog.show(
            TEST._replace(countdown=f"This closes in {left} s", share_left=left / SHOWN_FOR)
        )
        await asyncio.sleep(1)
    raise TimeoutError


async def _take_entry(dialog: Dialog) -> str:
    while (said := (await dialog.hear())[0]) is not Said.ENTRY:
        if said is Said.CANCEL:
            return "was shown, and was cancelled"
    return "was shown, and took an entry"
