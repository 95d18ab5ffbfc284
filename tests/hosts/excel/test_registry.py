"""What `doctor` makes of Windows' registry. test_wine.py reads a real one."""

import pytest

from logit_xl.hosts.excel import registry

CHILD_PROCESSES, WIN32_CALLS = "d4f940ab-401b-4efc-aadc-ad5f3c50688a", "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b"
GROUP_POLICY = r"Software\Policies\Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
LOCAL = GROUP_POLICY.replace(r"\Policies", "")
INTUNE = r"Software\Policies\Microsoft\Windows Defender\Policy Manager", "ASRRules"


@pytest.fixture
def values(monkeypatch):
    held = {}
    monkeypatch.setattr(registry, "_value", lambda _, key, name="": held.get((key, name)))
    return held


@pytest.mark.parametrize(
    ("version", "products", "ok"),
    [
        (16, "O365ProPlusRetail", True),
        (16, "VisioPro2019Volume,O365BusinessRetail", True),
        (16, "ProPlus2021Volume", True),
        (16, "Excel2024Retail", True),
        (16, "ProPlus2019Volume", False),
        (16, "HomeBusinessRetail", False),
        (16, "ProPlus2019Retail,ProjectPro2021Volume", False),
        (16, None, False),  # Office 2016 from a Windows Installer package
        (15, "O365ProPlusRetail", False),
    ],
)
def test_only_an_excel_that_spills_passes(values, version, products, ok):
    values[r"Excel.Application\CurVer", ""] = f"Excel.Application.{version}"
    values[r"Software\Microsoft\Office\ClickToRun\Configuration", "ProductReleaseIds"] = products
    assert registry.check_excel().ok is ok


@pytest.mark.parametrize(
    ("settings", "ok"),
    [
        ({}, True),
        ({(GROUP_POLICY, CHILD_PROCESSES): "1"}, False),
        ({(GROUP_POLICY, CHILD_PROCESSES): "2"}, True),  # only audited
        ({(GROUP_POLICY, WIN32_CALLS): "1"}, False),
        ({(LOCAL, CHILD_PROCESSES): 6}, False),
        ({(LOCAL, CHILD_PROCESSES): 1, (GROUP_POLICY, CHILD_PROCESSES): 0}, True),
        ({INTUNE: f"{WIN32_CALLS}=2|{CHILD_PROCESSES.upper()}=1"}, False),
        ({INTUNE: f"{CHILD_PROCESSES}=2|be9ba2d9-53ea-4cdc-84e5-9b1eeee46550=1"}, True),
    ],
)
def test_a_defender_rule_that_stops_the_add_in_fails(values, settings, ok):
    values.update(settings)
    assert registry.check_defender().ok is ok
