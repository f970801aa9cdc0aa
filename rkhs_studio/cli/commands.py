"""The commands: open, list, run and apply."""

import argparse
import atexit
import gc
import io
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from rkhs_studio import __version__
from rkhs_studio.cli.streams import complain, say
from rkhs_studio.errors import InputError, needing_memory
from rkhs_studio.export.garbage import collecting_after
from rkhs_studio.plugin.registry import choose_plugins, registry


def _parser(is_known: bool) -> argparse.ArgumentParser:
    """Once an experiment is named, `--help` is left for that experiment's own flags."""
    shared = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    shared.add_argument(
        "--built-in-only",
        action="store_true",
        default=argparse.SUPPRESS,
        help="load no plugin but the built-in topics",
    )
    parser = argparse.ArgumentParser(
        "rkhs-studio",
        description="A workbench for kernel methods. With no command, it opens the window.",
        epilog="For an experiment's own flags: rkhs-studio run psd.kernel --help",
        parents=[shared],
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.set_defaults(what=None, screenshot=None, overwrite=False)  # With no command, the window opens.
    commands = parser.add_subparsers(dest="command")

    def command(name: str, purpose: str, add_help: bool = True) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=purpose, description=purpose, parents=[shared], add_help=add_help, allow_abbrev=False
        )

    opener = command("open", "open the window", not is_known)
    opener.add_argument(
        "what", nargs="?", help="a topic, an experiment, a data file, a workspace or lesson:TOPIC"
    )
    opener.add_argument(
        "--screenshot",
        type=Path,
        metavar="FILE.png",
        help="save the window once its plots are drawn, then quit",
    )
    command("list", "list the topics and experiments").add_argument(
        "--json", action="store_true", help="as JSON"
    )
    runner = command("run", "run an experiment or a workspace, without a window", not is_known)
    runner.add_argument("what", help="an experiment, such as psd.kernel, a workspace, or lesson:TOPIC")
    runner.add_argument(
        "--experiment", help="of a workspace, the experiment to run (default: the one in front)"
    )
    runner.add_argument("--json", action="store_true", help="print the result as JSON, and nothing else")
    runner.add_argument(
        "--out", type=Path, metavar="DIR", help="write the plots, the tables and a workspace there"
    )
    runner.add_argument(
        "--formats",
        default="png,csv",
        help="among png,svg,pdf,csv,xlsx,tex,md,json,html,model,slides,handout (default: png,csv)",
    )
    applier = command("apply", "score a table with a saved model")
    applier.add_argument("model", type=Path, help="a file that `run --formats model` or a script has saved")
    applier.add_argument("data", help="the table; flags such as --sheet and --decimal say how to read it")
    applier.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="a .csv, .xlsx, .json, .md or .tex file (default: CSV on stdout)",
    )
    for writer in (opener, runner, applier):
        writer.add_argument(
            "--overwrite",
            action="store_true",
            help="also replace files that no export wrote, or that have changed; never one that is read",
        )
    runner.add_argument("--only", metavar="NAME", help="write just the plot or table of this name")
    runner.add_argument(
        "--size", default="default", help="of a figure: default, column, slide, or inches such as 6x4"
    )
    runner.add_argument("--dpi", type=int, default=200, help="the resolution of a PNG (default: 200)")
    runner.add_argument("--figure-title", metavar="TEXT", help="another title for the figure")
    runner.add_argument(
        "--figure-caption",
        nargs="?",
        const=True,
        default=False,
        metavar="TEXT",
        help="a caption below each figure; without a text, the kernel and the parameters",
    )
    return parser


def main(words: Sequence[str] | None = None) -> int:
    """The exit status is 0 for any answer, and 2 for bad input or an answer that cannot be written."""
    if words is None:  # The process ends with the command, and need not collect its garbage first.
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            with needing_memory():
                return _dispatch(list(sys.argv[1:] if words is None else words))
        finally:
            say("", end="")  # argparse leaves its help in the buffer.
    except InputError as error:
        where = f"--{error.parameter.replace('_', '-')}:" if error.parameter else "error:"
        joint = "\n" if "\n" in str(error) else " "
        complain(f"rkhs-studio: {where}{joint}{error}")
        return 2
    except KeyboardInterrupt:
        return 130


def _dispatch(words: list[str]) -> int:
    is_known = len(words) > 1 and words[0] in ("run", "open") and not words[1].startswith("-")
    arguments, flags = _parser(is_known).parse_known_args(words)
    choose_plugins("built_in_only" in arguments)
    if arguments.command == "run":
        with collecting_after(0):
            from rkhs_studio.cli.running import run_command

        run_command(arguments, flags)
    elif arguments.command == "apply":
        with collecting_after(0):
            from rkhs_studio.cli.applying import apply_command

        apply_command(arguments, flags)
    elif flags and arguments.command != "open":
        raise InputError(f"Unknown argument '{flags[0]}'. See rkhs-studio --help.")
    elif arguments.command == "list":
        _list(arguments.json)
    else:
        from rkhs_studio.cli.opening import open_command

        return open_command(arguments.what, flags, arguments.screenshot, arguments.overwrite)
    return 0


def _list(as_json: bool) -> None:
    topics = registry().topics.values()
    if as_json:
        say(json.dumps({topic.name: [entry.name for entry in topic.experiments] for topic in topics}))
    else:
        for topic in topics:
            say(f"{topic.title}: {topic.summary}")
            for entry in topic.experiments:
                say(f"  {topic.name + '.' + entry.name:<28}{entry.title}")
    for plugin in registry().plugins:
        if plugin.failure:
            complain(f"The plugin '{plugin.name}' failed to load: {plugin.failure}")
