"""The manual's links lead somewhere, and it names the commands and settings that there are."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from bayes_ex.cli import main
from bayes_ex.course import SETTINGS

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(text for path, text in PAGES.items() if path.name != "CHANGELOG.md")
CODE = "\n".join(re.findall(r"```sh\n.*?```|`bayes-ex [^`]*`", MANUAL, re.DOTALL))


def anchors(page):
    prose = re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_pages_that_the_code_names_exist():
    code = "\n".join(path.read_text() for path in ROOT.glob("bayes_ex/**/*.py"))
    named = set(re.findall(r"docs/\w+\.md", code))
    assert named
    assert [page for page in named if ROOT / page not in PAGES] == []


def test_every_command_is_shown_with_options_that_it_has():
    shown = set()
    for line in re.findall(r"(?:^|`)bayes-ex ([a-z][^`\n]*)", CODE, re.MULTILINE):
        name, *words = shlex.split(line, comments=True)
        options = {option for each in main.commands[name].params for option in each.opts}
        assert {word for word in words if word.startswith("--")} <= options, line
        shown.add(name)
    assert main.commands.keys() - shown == {"demo"}  # the README runs it through make


def test_no_command_is_cut_short_in_the_list():
    listing = CliRunner().invoke(main, ["--help"], terminal_width=78).output
    assert "..." not in listing.partition("Commands:")[2]


def test_every_setting_is_named_and_no_other():
    assert set(re.findall(r"c\.BayesEx\.([a-z_]+)", MANUAL)) - {"assignments"} <= set(SETTINGS)
    assert [name for name in SETTINGS if not re.search(rf"[`.]{name}\b", MANUAL)] == []
