"""The examples in the README and the docs run, and the docs name every setting."""

import re
from pathlib import Path

import pytest

import gd
from gd.experiments.settings import Settings

ROOT = Path(__file__).parent.parent
DOCS = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
EXAMPLES = {
    f"{path.name} {number}": code
    for path, text in sorted(DOCS.items())
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", text, re.DOTALL), 1)
}


def run_example(name):
    exec(EXAMPLES[name], {"__name__": "__main__"})


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in "houses.csv", "more houses.csv":
        Path(file).write_text("area,price\n51.5,210\n80,305\n64,270\n")
    run_example(name)


def test_the_readmes_example_prints_what_it_says(capsys):
    run_example("README.md 1")
    promised = re.findall(r"print.*  # (.*)", EXAMPLES["README.md 1"])
    printed = capsys.readouterr().out.splitlines()
    for line, start in zip(printed, promised, strict=True):
        assert line.startswith(start.partition("…")[0])


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"```sh\n([^`]*/pytest\n)```", DOCS[ROOT / "README.md"])
    assert command in (ROOT / ".ci/run").read_text(encoding="utf-8")


def test_every_setting_and_dataset_is_documented():
    documented = set(re.findall(r"`(\w+)`", " ".join(DOCS.values())))
    settings = {key for kind in Settings.by_page.values() for key in kind.declared()}
    assert (settings | set(gd.datasets.DATASETS)) - documented == set()


def test_links_between_docs_lead_somewhere():
    for path, text in DOCS.items():
        for target in re.findall(r"\]\(([^):#]+)[)#]", text):
            assert (path.parent / target).exists(), (path.name, target)
