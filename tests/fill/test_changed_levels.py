"""A portable report's what-ifs, after a refill in which a level separates or is spelled anew."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from python_calamine import CalamineWorkbook

from tests.cli.running import succeed


def what_ifs_after(folder, change):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"site": random.choice([*"ABC"], 600), "married": random.choice(["yes", "no"], 600)})
    rows["y"] = (random.random(600) < 0.2 + 0.3 * (rows.site == "B") + 0.2 * (rows.married == "yes")) * 1
    rows.to_csv(folder / "may.csv", index=False)
    (rows := change(rows)).to_csv(folder / "june.csv", index=False)
    succeed("report", folder / "may.csv", "--model", "y", "-o", folder / "may.xlsx")
    succeed("fill", folder / "may.xlsx", "--data", folder / "june.csv", "-o", folder / "june.xlsx")
    sheet = CalamineWorkbook.from_path(folder / "june.xlsx").get_sheet_by_name("What if")
    return rows, [cell for row in sheet.to_python() for cell in row]


def test_a_level_with_only_events_spoils_only_its_own_cells(tmp_path):
    rows, cells = what_ifs_after(tmp_path, lambda rows: rows.assign(y=rows.y.mask(rows.site == "C", 1)))
    fit = smf.logit("y ~ site + married", rows[rows.site != "C"]).fit(disp=False)
    pairs = pd.DataFrame({"site": [*"AABB"], "married": ["no", "yes"] * 2})
    for expected in fit.predict(pairs):
        assert pytest.approx(expected) in cells


def test_yes_spelled_as_y_leaves_them_live(tmp_path):
    _, cells = what_ifs_after(tmp_path, lambda rows: rows.assign(married=rows.married.str[0].str.upper()))
    assert any(str(cell).startswith("Live") for cell in cells) and "yes" not in cells and "no" not in cells


def test_a_heat_map_says_when_levels_no_longer_fit(tmp_path):
    sites = [f"site {k}" for k in range(9)]
    _, cells = what_ifs_after(tmp_path, lambda rows: rows.assign(site=np.resize(sites, len(rows))))
    assert any(str(cell).startswith("Only the first 7 levels fit") for cell in cells)
