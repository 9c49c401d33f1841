"""`guardctl completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete


@click.command(epilog="Example: guardctl completion fish | source")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes guardctl in a shell.

    \b
    bash, in ~/.bashrc:                eval "$(guardctl completion bash)"
    zsh, in ~/.zshrc, after compinit:  eval "$(guardctl completion zsh)"
    fish, in config.fish:              guardctl completion fish | source
    """
    writer = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    click.echo(writer(context.find_root().command, {}, "guardctl", "_GUARDCTL_COMPLETE").source())
