"""Makes our print areas end where their tables now do. One that the user has changed is left alone."""

from logit_xl.areas import LAST_ROW, parse_area
from logit_xl.fill.template import TemplateFile
from logit_xl.formulas.sheets import Sheets
from logit_xl.workbooks.printing import PRINTED


def renew_print_areas(template: TemplateFile, calculation: Sheets) -> None:
    names = template.workbook.findall("{*}definedNames/*")
    areas = {parse_area(one.text or ""): one for one in names if one.get("name") == "_xlnm.Print_Area"}
    for mark in names:
        if mark.get("name", "").startswith(PRINTED) and (old := parse_area(mark.text or "")) and old in areas:
            rows = calculation.store.filled(old._replace(bottom=LAST_ROW))
            bottom = max((row for row, _, cell in rows if cell != ""), default=old.top)
            mark.text = areas[old].text = old._replace(bottom=bottom).absolute
