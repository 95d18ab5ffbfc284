"""`install`, `uninstall` and `doctor`, as far as they go on any system."""

import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from logit_xl.cli import addins, main
from logit_xl.hosts import setup
from logit_xl.hosts.excel import install
from logit_xl.hosts.excel.launch import local_launch


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    return result.exit_code, result.output


@pytest.mark.parametrize(
    ("host", "files"), [([], ["logit_xl.oxt", "logit_xl.xlam"]), (["excel"], ["logit_xl.xlam"])]
)
def test_to_only_writes_the_files(tmp_path, host, files):
    assert run("install", *host, "--to", tmp_path / "new folder")[0] == 0
    assert sorted(path.name for path in (tmp_path / "new folder").iterdir()) == files


@pytest.mark.skipif(sys.platform == "win32", reason="this is about other systems")
def test_elsewhere_excel_is_refused_with_the_alternatives():
    status, output = run("install", "excel")
    assert (status, "only on Windows" in output, "logit-xl report" in output) == (1, True, True)
    assert run("uninstall", "excel") == (0, "Was not installed for Excel.\n")


def test_doctor_stops_at_statistics_that_do_not_import(monkeypatch):
    monkeypatch.setattr(setup, "_FIRST_FIT", "import a_library_that_is_missing")
    status, output = run("doctor")
    assert status == 1
    assert output.startswith("FAIL  Statistics: ModuleNotFoundError")


def test_doctor_prints_a_path_whose_letters_the_output_lacks(monkeypatch):
    monkeypatch.setattr(addins, "check_statistics", lambda: setup.Check("Statistics", False, "Zoë 東京"))
    assert CliRunner(charset="cp1252").invoke(main, ["doctor"]).output.startswith("FAIL  Statistics: Zoë ??")


def test_doctor_notices_an_add_in_that_is_stale_or_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("APPDATA", str(tmp_path))
    (path,) = install.write_files(tmp_path / "Microsoft/Excel/XLSTART")
    assert install._check_addin(local_launch()).ok
    assert "another" in install._check_addin(replace(local_launch(), xlwings_version="0.1")).detail
    path.write_bytes(path.read_bytes()[:500])
    assert "damaged" in install._check_addin(local_launch()).detail
