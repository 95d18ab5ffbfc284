"""A report's drop-downs, inputs and labels after a fill with other levels."""

import re
import shutil
from itertools import dropwhile

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from logit_xl.workbooks.contents import EDITIONS
from tests.cli.running import succeed
from tests.fill.designed import arguments, filled, parts, patch
from tests.workbooks.gallery.reading import beside
from tests.workbooks.repair import repair_causes
from tests.workbooks.studies import drop_downs, people, report, stored, text_of

MODEL = "ill ~ age + region + home"
OLD = people(120).assign(home=lambda rows: rows.region.sample(frac=1, random_state=1).to_numpy())
NEW = OLD.assign(
    region=OLD.region.map({"North": "Inland", "South": "Coast", "West": "Coast"}),
    home=[["Flat", "House", "Boat", "Van", "House"][row % 5] for row in OLD.index],
)
OFFERED = {
    "Down the side": ["age", "region", "home"],
    "Across the top": ["age", "region", "home"],
    "Predictor": ["age"],
    "region": ["Coast", "Inland"],
    "home": ["Boat", "Flat", "House", "Van"],
}


def old_levels_in(path):
    return {name for name, xml in parts(path).items() if re.search(rb"North|South|West", xml)}


def calculator(path):
    """The rows from its heading down. The heat map above it has rows with the same labels."""
    return list(dropwhile(lambda row: row[0] != "One person", stored(path)["What if"]))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return report(tmp_path_factory.mktemp("old"), OLD, MODEL)[1]


@pytest.fixture
def path(original, tmp_path):
    return shutil.copyfile(original, tmp_path / "old.xlsx")


@pytest.mark.parametrize("edition", EDITIONS)
def test_two_predictors_that_shared_a_list_each_get_their_new_levels(tmp_path, edition):
    _, path = report(tmp_path, OLD, MODEL, edition=edition)
    said = succeed(*arguments(path, NEW, "new.xlsx")).stderr
    new = tmp_path / "new.xlsx"
    assert drop_downs(new, "What if") == OFFERED
    assert old_levels_in(new) == set() and repair_causes(new) == []
    assert said.count('has no "North" now') == 2 and "has no level" not in said

    rows = calculator(new)
    person = {name: beside(rows, name) for name in ("age", "region", "home")}
    assert (person["region"], person["home"]) == (["Coast"], ["House"])
    expected = smf.logit(MODEL, NEW).fit(disp=False, tol=1e-12).predict(pd.DataFrame(person))[0]
    assert beside(rows, "Probability") == pytest.approx([expected], rel=1e-8)


def test_a_level_that_is_only_added_leaves_the_inputs_for_later(path):
    more = filled(path, OLD.assign(home=OLD.home.mask(OLD.index < 25, "Up north")), "more.xlsx")
    assert drop_downs(more, "What if")["home"] == ["North", "South", "Up north", "West"]
    assert beside(calculator(more), "region") == beside(calculator(path), "region")
    back = stored(filled(more, OLD))
    for title in ("Table 1", "Table 2"):
        assert text_of(back[title]) == text_of(stored(path)[title])


def test_a_predictor_that_the_model_has_dropped_keeps_no_old_level(path):
    succeed(*arguments(path, NEW, "new.xlsx"), "--set", "ModelText=ill ~ age + region")
    assert old_levels_in(path.with_name("new.xlsx")) == set()


def test_a_list_whose_drop_down_has_been_removed_goes_too(path):
    part = next(name for name, xml in parts(path).items() if b"Lists!$B$1:$B$3" in xml)
    patch(path, {part: lambda text: re.sub("<dataValidations.*</dataValidations>", "", text)})
    assert "North" not in text_of(stored(filled(path, NEW))["Lists"])


def test_a_calculator_whose_header_has_been_reworded_still_gets_the_new_levels(path):
    patch(path, {"xl/sharedStrings.xml": lambda text: text.replace("<t>Value</t>", "<t>Wert</t>")})
    new = filled(path, NEW)
    assert drop_downs(new, "What if") == OFFERED and old_levels_in(new) == set()


def test_a_report_that_calc_has_saved(office, path):
    office.open(path).save(saved := path.with_name("saved.xlsx"))
    new = filled(saved, NEW)
    assert drop_downs(new, "What if") == OFFERED and old_levels_in(new) == set()


@pytest.mark.filterwarnings("ignore:Data Validation extension")
def test_drop_downs_in_the_form_that_excel_saves(path):
    """Excel moves a rule that reads another sheet into an extension, and merges rules that are alike."""
    part, xml = next(one for one in parts(path).items() if b"Lists!$B$1:$B$3" in one[1])
    first, second = re.findall(r'sqref="(\w+)"><formula1>Lists!\$B\$1:\$B\$3', xml.decode())
    extension = (
        '<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"><dataValidations count="1" '
        'xmlns="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main" '
        'xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main">'
        '<dataValidation type="list" xmlns:xr="urn:revision" xr:uid="{1}">'
        f"<formula1><xm:f>Lists!$B$1:$B$3</xm:f></formula1><xm:sqref>{first}:{second}</xm:sqref>"
        "</dataValidation></dataValidations></ext></extLst></worksheet>"
    )
    plain = re.compile("<dataValidations.*</dataValidations>")
    patch(path, {part: lambda text: plain.sub("", text).replace("</worksheet>", extension)})
    new = filled(path, NEW)
    assert drop_downs(new, "What if") == {name: OFFERED[name] for name in ("region", "home")}
    assert b'count="2"><dataValidation type' in re.sub(rb' xmlns:\w+="[^"]*"', b"", parts(new)[part])
    assert b"xr:uid" not in parts(new)[part]  # two rules may not have one identifier
    assert old_levels_in(new) == set()
