import json

import pytest
from click.testing import CliRunner
from hypothesis import settings

import matchlog
from matchlog.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def db(tmp_path):
    return tmp_path / "log.db"


@pytest.fixture
def log(db):
    with matchlog.open_log(db) as opened:
        yield opened


@pytest.fixture
def cli(db, monkeypatch):
    monkeypatch.chdir(db.parent)
    monkeypatch.setenv("MATCHLOG_DB", str(db))
    monkeypatch.setenv("MATCHLOG_DEBUG", "1")

    def run(*arguments, input=None, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    run.json = lambda *arguments, **options: json.loads(run(*arguments, "--json", **options).stdout)
    return run
