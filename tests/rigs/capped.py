"""Runs each `guardctl` command line on stdin within a gigabyte, and prints how it ended."""

import json
import os
import resource
import sys

from click.testing import CliRunner

from substitution_guard.cli.group import guardctl

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    for line in sys.stdin:
        # Of the processor's time, not the clock's: what is not refused quickly is killed.
        resource.setrlimit(resource.RLIMIT_CPU, (int(sum(os.times()[:2])) + 20, -1))
        done = CliRunner().invoke(guardctl, json.loads(line), catch_exceptions=False)
        print(json.dumps([done.exit_code, done.stderr]), flush=True)
