"""The manual's examples run as they are written, and its references agree with the code."""

import inspect
import re
import runpy
import shlex
import shutil
import textwrap
from pathlib import Path
from unittest import mock

import pytest
import typer.main
from manual_samples import write_samples
from samples import run

from shapescope.cli.main import app
from shapescope.core.media import plugins
from shapescope.core.media.registry import MEDIA

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
EXPLAINED_ONCE = ("study", "where", "progress")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def text_of(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def examples(page):
    """The language and the code of the blocks that are run. Those in other languages are not."""
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [(kind, textwrap.dedent(code)) for kind, code in blocks if kind in ("console", "python")]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]


def own_plugins():
    """A context with no loaded plug-in, as in a new process."""
    return mock.patch.dict(plugins._plugins, clear=True)


def run_transcript(transcript):
    """Run the lines that start with a prompt. The others show output."""
    for line in transcript.replace("\\\n", " ").splitlines():
        if line.startswith("$ "):
            program, *arguments = shlex.split(line[2:], comments=True)
            assert program == "shapescope", f"Put other programs in a block of sh: {line}"
            with own_plugins():
                done = run(*arguments)
            assert done.returncode == 0, f"{line}\n{done.stderr}"


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    write_samples(folder)
    return folder


@pytest.fixture(scope="module")
def reference():
    return runpy.run_path(str(ROOT / "docs/reference.py"))


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name_of)
def test_the_examples_run_in_order(page, samples, tmp_path, monkeypatch):
    """A block of Python whose first line is a comment with a file's name is saved, and not run."""
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "examples"))
    variables = {}
    with own_plugins():
        for language, code in examples(page):
            if language == "console":
                run_transcript(code)
            elif file := re.match(r"# (\w+\.py)\n", code):
                Path(file[1]).write_text(code, "utf-8")
            else:
                exec(code, variables)


def test_the_generated_pages_are_current(reference):
    pages = reference["pages"]()
    outdated = [name_of(page) for page, text in pages.items() if page.read_text("utf-8") != text]
    assert outdated == [], "Run python docs/reference.py, or make docs."


def test_a_signature_has_types_defaults_and_the_mark_for_keywords():
    signature = "prune(\n    study: Study,\n    space: str,\n    *,\n    name: str | None = None,\n"
    assert signature in text_of("reference/python.md")


def test_the_reference_names_every_option_that_a_command_accepts():
    sections = text_of("reference/commands.md").split("\n### ")[1:]
    sections = dict(section.split("\n", 1) for section in sections)
    for name, command in typer.main.get_command(app).commands.items():
        options = [name for each in command.params for name in getattr(each, "opts", ())]
        options = [option for option in options if option.startswith("--")]
        assert [option for option in options if f"`{option}`" not in sections[name]] == []


def test_every_parameter_and_member_of_the_api_is_explained(reference):
    unexplained = []
    for name, value in reference["public"]().items():
        lister = "function_parameters" if inspect.isfunction(value) else "fields"
        parameters = [each.partition(":")[0].lstrip("*") for each in reference[lister](value)]
        for parameter in set(parameters) - {"", *EXPLAINED_ONCE}:
            if f"`{parameter}`" not in inspect.getdoc(value):
                unexplained.append(f"{name}.{parameter}")
        for member in reference["MEMBERS"].get(name, ()):
            if not reference["member_row"](value, member)[1]:
                unexplained.append(f"{name}.{member}")
    assert unexplained == []


@pytest.mark.parametrize("medium", MEDIA.values(), ids=MEDIA)
def test_the_descriptors_and_networks_are_listed_as_they_are(medium):
    descriptors = text_of("methods/descriptors.md")
    for name, descriptor in medium.built_in.items():
        defaults = ", ".join(f"`{each.name}={each.default:g}`" for each in descriptor.settings)
        assert f"| `{name}` | {defaults} |" in descriptors
        row = f"\n| `{name}` | "
        if medium.name != "text":  # their width depends on the collection
            row += f"{len(descriptor.components):,} | "
        if medium.name == "mesh":
            row += descriptor.metric.upper()
        assert row in descriptors
    networks = text_of("reference/networks.md")
    for name, network in medium.networks.items():
        assert f"| `{name}` | `{network.model}` | {network.megabytes} |" in networks


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        target, _, anchor = link.partition("#")
        path = page.parent / target if target else page
        if not path.exists() or (anchor and anchor not in anchors(path)):
            broken.append(link)
    assert broken == []
