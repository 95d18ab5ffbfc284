"""The built .xlam, read by tools that did not write it."""

import re
import warnings
from zipfile import ZipFile

import pytest
from lxml import etree
from pyopenvba.formula._calc.evaluator import is_excel_function
from pyvbaanalysis import analyze_module, analyze_office_file

from logit_xl.functions import FUNCTIONS
from logit_xl.hosts.excel import build, vba
from logit_xl.hosts.excel.launch import Launch, local_launch
from logit_xl.workbooks.gallery import GALLERY
from tests.hosts.excel.interpreted import InterpretedExcel


@pytest.fixture(scope="module")
def sources(addin):
    with warnings.catch_warnings(action="ignore"):  # it uses old names from pyparsing
        from oletools.olevba import VBA_Parser
    return {name: code.replace("\r\n", "\n") for *_, name, code in VBA_Parser(str(addin)).extract_macros()}


def test_the_file_holds_every_module_intact(sources):
    for name, source in vba.modules(local_launch()).items():
        assert sources[name].endswith(source)


def test_the_static_check_finds_nothing(addin):
    found = {name: [p.message for p in problems] for name, problems in analyze_office_file(addin).items()}
    assert "WorksheetFunctions" in found
    assert not any(found.values()), found


def test_the_32_bit_branch_passes_the_static_check_too(sources):
    assert "xlwings32-" in sources["PythonServer.cls"]
    declares = re.search(r"#Else\n(.*?)#End If", sources["PythonServer.cls"], re.DOTALL)[1]
    assert not [p.message for p in analyze_module(declares) if p.severity.value == "error"]


def test_the_static_check_would_notice_a_misspelt_name(monkeypatch, tmp_path):
    broken = {
        name: text.replace("Clamped(.Row", "Clampd(.Row")
        for name, text in vba.modules(local_launch()).items()
    }
    monkeypatch.setattr(vba, "modules", lambda _: broken)
    (tmp_path / "broken.xlam").write_bytes(build.addin_bytes(local_launch()))
    assert any(
        "Clampd" in problem.message for problem in analyze_office_file(tmp_path / "broken.xlam")["CellCalls"]
    )


def test_the_source_is_within_vbas_limits(sources):
    for source in sources.values():
        assert source.isascii()
        assert max(map(len, source.splitlines())) <= 1023


def test_no_name_collides_with_excels_or_a_modules(sources):
    modules = {name.partition(".")[0].upper() for name in sources}
    procedures = re.findall(
        r"^Public (?:Function|Sub) (\w+)", "\n".join(sources.values()).upper(), re.M | re.I
    )
    assert len(procedures) == len(set(procedures)) > len(FUNCTIONS)
    assert not modules & set(procedures)
    assert is_excel_function("SUM")
    for name in FUNCTIONS:
        assert not is_excel_function(name)
        assert not re.fullmatch(r"[A-Z]{1,3}\d+|R\d*C\d*", name)


def test_the_vba_has_no_shell_and_evaluates_no_text(sources):
    code = re.sub(
        r"(?m)^\s*'.*", "", "\n".join(sources[name] for name in sources if name != "WizardHelp.bas")
    )
    assert not re.search(r"\b(Shell|CreateObject|GetObject|Evaluate|ExecuteExcel4Macro|cmd\.exe)\b", code)


def test_help_fits_the_wizard_uncut():
    for function in FUNCTIONS.values():
        texts = [function.summary, *("Optional. " + argument.help for argument in function.arguments)]
        assert max(map(len, texts)) <= vba.LONGEST_HELP, function.name


def test_the_ribbon_is_attached_and_lists_the_templates(addin):
    with ZipFile(addin) as package:
        (link,) = etree.fromstring(package.read("_rels/.rels")).xpath(
            "*[contains(@Type, 'ui/extensibility')]"
        )
        ribbon = etree.fromstring(package.read(link.get("Target")))
    ids = ribbon.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert set(ribbon.xpath("//@onAction")) == {"LogitXlButton"}
    assert ribbon.xpath("//@tag") == [name for name in GALLERY if "excel" in GALLERY[name].editions]


def test_any_path_survives_the_trip_through_vba_source(tmp_path, monkeypatch):
    launch = Launch(r"C:\Users\Zoë O'Brien & Co\東京 100%\pythonw.exe", r"C:\Users\Łukasz", "0.37.8")
    (tmp_path / "logit_xl.xlam").write_bytes(build.addin_bytes(launch))
    excel = InterpretedExcel(tmp_path / "logit_xl.xlam", monkeypatch)
    assert excel.enter("A1", "=ODDS(0.5)") == 1
    assert excel.commands == [launch.command]
    assert excel.dlls == [r"C:\Users\Łukasz\xlwings64-0.37.8.dll"]
