"""The manual's examples run as they are written, and its references are complete."""

import inspect
import os
import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import clusters, ok

from shapescope.cli.main import app
from shapescope.core import api
from shapescope.core.media.mesh.descriptors.registry import BUILT_IN
from shapescope.core.media.registry import MEDIA

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["commands.md", "python.md"])
@pytest.mark.slow
def test_the_examples_run_in_order(page, own_meshes, built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(own_meshes / "mug/mug-01.ply", "my-mug.ply")
    np.savez("resnet.npz", ids=built.collection.ids, vectors=clusters(60)[0])
    variables, blocks = (
        {},
        re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S),
    )
    for language, code in blocks:
        if name := re.match(r"# (\w+\.py)\n", code):
            Path(name[1]).write_text(code)
        elif language == "python":
            exec(code, variables)
        elif language == "console":
            for line in code.splitlines():
                ok(*shlex.split(line.removeprefix("$ shapescope"), comments=True))
    assert len(api.open_study("parts.study").spaces) > 3 and Path("report.html").stat().st_size


def test_the_references_name_everything():
    commands, methods = ((ROOT / f"docs/{name}.md").read_text() for name in ("commands", "methods"))
    assert [c.name for c in app.registered_commands if f"| `{c.name}" not in commands] == []
    assert [
        n
        for n, d in BUILT_IN.items()
        if f"| `{n}` | {len(d.components):,} | {d.metric.upper()} |" not in methods
    ] == []
    for medium in MEDIA.values():
        assert [n for n in medium.built_in if f"| `{n}` |" not in methods] == []
        offered = [f"| `{n}` | `{e.model}` | {e.megabytes} |" for n, e in medium.networks.items()]
        assert [line for line in offered if line not in commands] == []


def test_the_api_reference_is_current_and_every_parameter_is_explained():
    reference = runpy.run_path(str(ROOT / "docs/reference.py"))
    unexplained = [
        f"{name}.{parameter}"
        for name, value in reference["public"]().items()
        for parameter in reference["parameters"](value)
        if parameter not in reference["SHARED"] and f"`{parameter}`" not in inspect.getdoc(value)
    ]
    assert unexplained == []
    assert reference["PAGE"].read_text("utf-8") == reference["page"]()


@pytest.mark.parametrize("page", PAGES, ids=os.path.basename)
def test_links_lead_somewhere(page):
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", page.read_text())
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [
                re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings
            ]
