import tomllib

import surface
from support import ROOT


def test_every_source_folder_is_a_listed_package():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join([package, *path.parent.relative_to(ROOT / folder).parts])
        for package, folder in setuptools["package-dir"].items()
        for path in (ROOT / folder).rglob("*.py")
    }
    assert found == set(setuptools["packages"])


def test_every_file_beside_the_code_is_package_data():
    data = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-data"]
    listed = {
        path
        for package, patterns in data.items()
        for pattern in patterns
        for path in ROOT.joinpath("app", *package.split(".")[1:]).glob(pattern)
    }
    found = {path for path in (ROOT / "app").rglob("*.*") if path.suffix not in (".py", ".pyc")}
    assert found == listed


def test_nothing_public_has_gone():
    assert sorted(surface.promised() - surface.current()) == []


def test_nothing_has_become_public_by_accident():
    assert sorted(surface.current() - surface.promised()) == [], "if it is meant, run python tests/surface.py"
