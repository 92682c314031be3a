"""The man page and bash completion, made from the command's own parsers so that they agree."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from string import Template

from bchost import VERSION
from bchost.commands import cli

HERE = Path(__file__).parent


def _arguments(command: str) -> list[argparse.Action]:
    return [action for action in cli.command_parser(command)._actions
            if action.help != argparse.SUPPRESS]


def _roff(text: str) -> str:
    return "\\&" + " ".join(text.split()).replace("\\", "\\e").replace("-", "\\-")


def _describe(command: str) -> Iterator[str]:
    parser = cli.command_parser(command)
    formatter = argparse.HelpFormatter(parser.prog)
    summary = cli.COMMANDS[command]
    yield from (f".SS {parser.prog}", _roff(f"{summary[0].upper()}{summary[1:]}."))
    for action in _arguments(command):
        if action.dest != "help":
            yield from (".TP", f"\\fB{_roff(formatter._format_action_invocation(action))}\\fR",
                        _roff(formatter._expand_help(action) if action.help else ""))


def man_page() -> str:
    commands = "\n".join(line for command in cli.COMMANDS for line in _describe(command))
    return Template((HERE / "barecycle.1.in").read_text()).safe_substitute(
        version=VERSION, commands=commands)


def _completions(command: str) -> Iterator[str]:
    """Rows of the script's table: the command's options, and the choices of each."""
    arguments = _arguments(command)
    yield f'[{command}]="{" ".join(o for action in arguments for o in action.option_strings)}"'
    for action in arguments:
        # An option that takes any value may name its usual ones, as in qemu|linux|HOST.
        choices = action.choices or re.findall(r"([a-z]+)\|", str(action.metavar))
        for option in action.option_strings if choices else []:
            yield f'[{command}{option}]="{" ".join(map(str, choices))}"'


def bash_completion() -> str:
    rows = [f'[barecycle]="{" ".join(cli.COMMANDS)} --help --version"']
    rows += [row for command in cli.COMMANDS for row in _completions(command)]
    return (HERE / "completion.bash").read_text().replace("# @WORDS@", "\n        ".join(rows))
