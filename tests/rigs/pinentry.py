"""A stand-in for pinentry on a machine with no screen: it answers with a file's next line."""

SCRIPT = """#!/bin/sh
echo OK
while read -r command text; do
  case $command in
    SETDESC) echo "$text" >>"$0.shown"; echo OK;;
    GETPIN)
      entry=$(head -n 1 "$0.entries"); sed -i 1d "$0.entries"
      if [ -n "$entry" ]; then echo "D $entry"; echo OK; else echo "ERR 99 cancelled"; fi;;
    *) echo OK;;
  esac
done
"""


class ScriptedPinentry:
    """With no entry left, it is cancelled."""

    def __init__(self, folder):
        self.path = folder / "pinentry"
        self.path.write_text(SCRIPT)
        self.path.chmod(0o755)
        self.command = [str(self.path)]
        self.will_enter()

    def will_enter(self, *entries):
        self.path.with_suffix(".entries").write_text("".join(f"{entry}\n" for entry in entries))

    @property
    def shown(self):
        return self.path.with_suffix(".shown").read_text()
