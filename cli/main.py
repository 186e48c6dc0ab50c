"""The `shapescope` command. The API loads each topic on first use, so `--help` is instant."""

import codecs
import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from shapescope.core import api
from shapescope.core.errors import ShapescopeError, explain

from . import compare, create, derive, engineer, export, search, talk, window
from .console import in_command_words, notes_to, warn

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    window.open_,
    *(create.demo, create.build, create.import_, create.queries, create.inspect),
    compare.compare,
    *(derive.prune, derive.sizes, export.apply, derive.learn, derive.sweep),
    *(derive.fuse, derive.join, derive.rename),
    *(window.judge, compare.versus, compare.robustness, search.duplicates),
    *(search.query, search.explain, compare.evaluate),
    *(talk.bookmark, talk.talk),
    *(export.export, export.report, export.figure),
    *(create.info, create.relabel, create.relink, create.services, engineer.plugins),
    *(derive.measure, derive.remove, window.menu),
):
    app.command(command.__name__.rstrip("_"))(command)
# An axis such as -y is not an option, nor is a negative value.
app.command("vary", context_settings={"ignore_unknown_options": True})(engineer.vary)
app.command("up", context_settings={"ignore_unknown_options": True})(create.up)


@app.callback(invoke_without_command=True)
def shapescope(
    context: typer.Context,
    plugin: Annotated[
        list[Path] | None, typer.Option(help="A Python file that registers extractors.")
    ] = None,
    device: Annotated[
        str | None, typer.Option(help="Where networks run: auto, cpu, cuda, cuda:1, mps or xpu.")
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """Compare, prune, learn and search feature spaces of meshes, photos, texts or sounds.

    \b
    Examples:
      shapescope                           open the last study, or the demo
      shapescope build parts.study meshes  describe a folder of files
      shapescope compare parts.study       rank its feature spaces
      shapescope query parts.study a.stl   find the most similar items
    """
    if version:
        from importlib import metadata

        typer.echo(metadata.version("shapescope"))
        raise typer.Exit
    if device:
        api.use_device(device)
    for path in plugin or []:
        api.load_plugin(path)
    if context.invoked_subcommand is None:
        window.open_()


def _leave_ascii_locale() -> None:
    """Start again in UTF-8 mode, as Python cannot otherwise name a file with an accent."""
    is_ascii = codecs.lookup(sys.getfilesystemencoding()).name == "ascii"
    if is_ascii and sys.executable and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def main() -> None:
    _leave_ascii_locale()
    # By default, BLAS threads spin for a tenth of a second, on cores that the next step needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    gc.set_threshold(100_000)  # by default, a tenth of a short command goes to collecting
    try:
        with notes_to(warn):
            app()
    except (ShapescopeError, OSError, MemoryError) as error:
        warn([in_command_words(f"Error: {explain(error)}", error)])
        sys.exit(1)
