"""Every native function that we calculate, against LibreOffice or its definition."""

import re
from pathlib import Path

import pytest
import xlsxwriter

from logit_xl.areas import Address
from logit_xl.cells.values import NOT_AVAILABLE, CellError
from logit_xl.formulas import CellFormula, Spreadsheet, calculate
from logit_xl.formulas.checked import CHECKED
from tests.hosts.calc.office import running_office

ROWS = [
    ["x", "y", "group", "p", "with text", "with error", "with blank"],
    [1.5, 2.0, "north ", 0.12, 1.0, 1.0, 0.0],
    [-2.25, None, "South", 0.5, "2", 2.0, None],
    [3.0, 0.5, "south", 0.875, 3.0, NOT_AVAILABLE, 3.0],
    [40.0, 7.0, "East end", 0.031, 4.0, 4.0, 4.0],
    [3.0, 1.0, "west", 0.66, 5.0, 5.0, 5.0],
]
NAMES = {
    name: f"Data!${letter}$2:${letter}$6"
    for name, letter in zip(["xs", "ys", "gs", "ps"], "ABCD", strict=True)
}
NAMES["grid"] = "Data!$A$1:$D$6"

IN_CALC = """
ABS(xs) | ATAN(xs) | CEILING(ps,0.25) | FLOOR(ps,0.25) | CHAR(65+ys) | CHISQ.DIST.RT(ps*9,2) | CODE(gs)
COS(xs) | CONCATENATE(gs,"-",xs/3) | DAY(45000+xs) | MONTH(45000+xs) | YEAR(45000+xs*99) | WEEKDAY(45000+xs)
DATE(2024,14,31) | EDATE(45322,1) | EOMONTH(45322,1) | EXACT(gs,"south")*1 | EXP(xs) | FIND("t",gs)
SEARCH("T",gs) | INT(xs) | FIXED(xs*1000,1) | FIXED(1234.567,2,TRUE()) | FIXED(2.5,0) | FIXED(0.125,2)
ISBLANK(ys)*1 | ISERR(1/ys)*1 | ISERROR(1/ys)*1 | ISEVEN(4)*1 | ISODD(4)*1 | ISLOGICAL(FALSE())*1
ISNA(NA())*1 | ISNONTEXT(gs)*1 | ISNUMBER(ys)*1 | ISTEXT(gs)*1 | LEFT(gs,2) | RIGHT(gs) | MID(gs,2,3)
LEN(gs) | LEN("⚠ é") | LN(ps) | LOG(ps,2) | LOG10(ps) | LOG(100) | LOWER(gs) | UPPER(gs) | PROPER(gs)
TRIM(" a  b ") | TRIM(gs) | MOD(xs,2) | MROUND(7,3) | N("a") | N(Data!A2) | T(Data!C2) | T(1)
NORM.DIST(xs,1,9,TRUE()) | NORM.INV(ps,1,2) | NORM.S.DIST(xs,TRUE()) | NORM.S.DIST(xs,FALSE())
NORM.S.INV(ps) | NORMSDIST(xs) | NORMSDIST(-6.5) | NORMSINV(0.975) | NOT(xs>2)*1 | PI() | POWER(ps,xs)
REPLACE(gs,2,1,"_") | REPT("ab",2) | ROUND(xs,1) | ROUND(2.675,2) | ROUND(-2.5,0) | ROUND(1234,-2)
ROUNDDOWN(xs,1) | ROUNDUP(xs,1) | SIGN(xs) | SIN(xs) | SQRT(ps) | SUBSTITUTE(gs,"th","x") | T.DIST.2T(2.1,9)
T.INV.2T(0.05,9) | TANH(xs) | TRUNC(xs) | UNICHAR(215) | UNICODE("×") | VALUE("1.5") | TEXT(ps,"0.0%")
TEXT(ps,"0%") | TEXT(xs*1000,"#,##0") | TEXT(xs,"+0.0;-0.0") | TEXT(2.5,"0") | TEXT(xs,"+0.0;−0.0;0.0")
TEXT(-0.01,"0.0") | TEXT(0.125,"0.00") | TEXT(45322,"yyyy-mm-dd") | TEXT(45322,"d mmm yyyy")
TEXT(1.005,"0.00") | TEXT(7,"000") | TEXT(1234.5,"$#,##0.00") | TEXT(3,"0.0"" points""\") | TEXT("a","0.0")
AND(xs>0)*1 | OR(xs>0)*1 | AVERAGE(ys) | CONCAT(gs,1/3) | CORREL(xs,ps) | CORREL(xs,ys) | COUNT(grid)
COUNTA(grid) | COUNTBLANK(ys) | IF(xs>2,gs,ps) | IF(xs>2,{1,2},0) | IF(ys="","none",ys) | IFERROR(1/ys,-1)
IFNA(NA(),2) | IF(1>2,1)*1 | IFNA(IF(xs>2,NA(),xs),0) | INTERCEPT(ps,xs) | SLOPE(ps,xs) | SLOPE(ys,xs)
MAX(xs) | MAX(gs) | MIN(ys) | MEDIAN(ys) | PRODUCT(ys) | STDEV(ys) | STDEV.P(ys) | STDEV.S(ys) | STDEVP(ys)
VAR(ys) | VAR.P(ys) | VAR.S(ys) | SUM(grid) | SUMSQ(xs) | SUMPRODUCT(xs,ys) | SUMPRODUCT(--(gs="south"))
SUMPRODUCT(1/(1+EXP(-(0.1*xs+(gs="south")))))/ROWS(xs) | SUM(1/ys) | SUMPRODUCT(ISNUMBER(ys)*xs)
TRANSPOSE(xs) | AVERAGEIF(xs,">2",ps) | COUNTIF(gs,"south") | COUNTIF(gs,"s*") | SUMIF(xs,3,ps)
COUNTIF(xs,">"&2) | COUNTIF(ys,"<>") | COUNTIF(ys,"") | COUNTIF(Data!A:A,"<5") | LARGE(xs,2) | SMALL(ys,1)
PERCENTILE(xs,0.3) | PERCENTILE.INC(ys,0.3) | QUARTILE(xs,1) | QUARTILE.INC(xs,3)
AVERAGEIFS(ps,xs,">0",ys,"<5") | MAXIFS(ps,xs,3) | MINIFS(ps,xs,3) | SUMIFS(ps,gs,"south",xs,">0")
COUNTIFS(gs,"south",xs,">0") | INDEX(grid,3,4) | INDEX(xs,2) | INDEX(grid,0,4) | INDEX(xs*2,4)
INDEX(grid,{2;3},{1,4}) | IFERROR(INDEX(xs*2,ROW(Data!A1:A6),COLUMN(Data!A1:B1)),"") | INDEX({1,2,3},2)
HLOOKUP("p",grid,3,FALSE()) | MATCH("south",gs,0) | MATCH(2.5,{1,2,3}) | MATCH("no",gs,0)
MATCH(1,(xs=3)*(ys=1),0) | MATCH("e*",gs,0) | RANK(3,xs) | RANK.EQ(3,xs,1) | VLOOKUP(40,grid,3,FALSE())
CHOOSE(2,"a","b") | LOOKUP(2.5,{1,2,3},{4,5,6}) | SUBTOTAL(101,xs) | IFS(1>2,1,2>1,2) | SWITCH(2,1,"a",2,"b")
TEXTJOIN("/",TRUE(),ys,1/3) | ROW(xs) | COLUMNS(grid) | ROWS(xs*2) | SUM(OFFSET(Data!A1,1,0,3,2))
SUM(Data!A2:INDEX(xs,3)) | INDIRECT("Data!A"&3) | SUM(Data!A:A) | SUM(Data!2:3) | -2^2 | 2^3^2 | 1+2&3 | 50%*4
1/3&"" | 0.1+0.2&"" | "a"&xs | (1&2="12")*1 | ("a"<"B")*1 | 1/0 | Data!B3+1 | Data!B3&"a" | "3"+1 | xs*{1,2}
1E-5&"" | 123456789012*1000&"" | (0.1+0.2=0.3)*1
INDEX(xs*2,MATCH(40,xs,0)) | FLOOR(0.3,0.1) | ("Süd"="SÜD")*1 | ("Ü"&"b"="üB")*1
SUMPRODUCT(Data!E2:E6,xs) | SUMIF(xs,">2",Data!F2:F6) | SUMIF(xs,"<2",Data!F2:F6) | SUMIF(xs,">2",Data!F2)
AVERAGEIFS(Data!F2:F6,xs,">2") | AVERAGEIF(Data!F2:F6,">0") | LOOKUP(2.5,Data!G2:G6,ps)
MATCH(2.5,Data!E2:E6)
VLOOKUP(2.5,Data!E2:G6,3) | MATCH(Data!B3,Data!G2:G6,0) | IFERROR(VLOOKUP(Data!B3,Data!G2:G6,1,FALSE()),-1)
MODE(xs) | DATEDIF(40000,45322,"Y") | DATEDIF(40000,45322,"M") | TEXT(45322,"MMMM YYYY")
TEXT(0.00001,"0.0E+00") | COUNTIF(ps,">50%") | LOOKUP(2,1/(gs="south"),ps) | MATCH(9.99E+307,xs)
SUM(COUNTIF(gs,gs)) | MATCH(gs,gs,0) | VLOOKUP(3.5,Data!E:G,3,TRUE())
"""
FORMULAS = [formula for line in IN_CALC.strip().splitlines() for formula in line.split(" | ")]

# LibreOffice 7.4 lacks these or departs from Excel, so the results follow from their definitions.
NEWER = {
    "FILTER(xs,ps>0.6)": [[3.0], [3.0]],
    "HSTACK({1;2},{3;4})": [[1.0, 3.0], [2.0, 4.0]],
    "VSTACK({1,2},{3,4})": [[1.0, 2.0], [3.0, 4.0]],
    "LET(a,xs*2,SUM(ABS(a)))": [[99.5]],
    "CHOOSECOLS(TAKE(grid,2),1,-1)": [["x", "p"], [1.5, 0.12]],
    "CHOOSEROWS(DROP(grid,1,3),2)": [[0.5]],
    "SORT(UNIQUE(xs),1,-1)": [[40.0], [3.0], [1.5], [-2.25]],
    "SEQUENCE(2,2,10,5)": [[10.0, 15.0], [20.0, 25.0]],
    'XLOOKUP("west",gs,ps)': [[0.66]],
    'XLOOKUP("no",gs,ps,"none")': [["none"]],
    "XLOOKUP(2,xs,ps,,-1)": [[0.12]],
    'XLOOKUP(50,xs,ps,"none",1)': [["none"]],
    "XLOOKUP(2.5,Data!E2:E6,ps,,-1)": [[0.12]],
    "ROWS(UNIQUE(gs))": [[4.0]],
    "XMATCH(3,xs,0,-1)": [[5.0]],
    'INDEX(xs*2,"2")': [[-4.5]],
    'INDEX(xs*2,"")': [[CellError("#VALUE!")]],
    "INDEX(grid,9,1)": [[CellError("#REF!")]],
    'HYPERLINK("#Data!A1","go")': [["go"]],
    'COUNTIF(Data!A2:A6,">$3")': [[1.0]],
    'SUMIF(Data!A2:A6,"<5,000")': [[45.25]],
    'SUMIFS(Data!F2:F4,xs,">0")': [[CellError("#VALUE!")]],
    "FILTER(xs,Data!F2:F6>1)": [[NOT_AVAILABLE]],
    "SEQUENCE(,2)": [[1.0, 2.0]],
    "INT(NOW())-TODAY()": [[0.0]],
}


def ours(formula):
    values = {
        Address("Data", row, column): cell
        for row, cells in enumerate(ROWS, 1)
        for column, cell in enumerate(cells, 1)
    }
    cell = Address("Results", 1, 1)
    return calculate(
        Spreadsheet(["Data", "Results"], values, {cell: CellFormula(formula, spills=True)}, names=NAMES)
    ).results.cells[cell]


@pytest.fixture(scope="module")
def calc_results(tmp_path_factory):
    """Each formula as an array of 8 × 8 cells, more than any result needs."""
    folder = tmp_path_factory.mktemp("native")
    with xlsxwriter.Workbook(folder / "native.xlsx", {"use_future_functions": True}) as book:
        data, results = book.add_worksheet("Data"), book.add_worksheet("Results")
        for number, row in enumerate(ROWS):
            data.write_row(number, 0, ["=NA()" if cell == NOT_AVAILABLE else cell for cell in row])
        for name, cells in NAMES.items():
            book.define_name(name, f"={cells}")
        for number, formula in enumerate(FORMULAS):
            results.write_array_formula(8 * number, 0, 8 * number + 7, 7, f"={formula}")
    with running_office(folder, extension=False) as office:
        document = office.open(folder / "native.xlsx")
        document.recalculate()
        rows = document.rows("Results")
    return {formula: rows[8 * number : 8 * number + 8] for number, formula in enumerate(FORMULAS)}


def close_to(cell):
    return cell if isinstance(cell, str) else pytest.approx(cell, rel=1e-10, abs=1e-300)


def cut(rows, height, width):
    return [close_to(cell) for row in rows[:height] for cell in row[:width]]


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_native_formula_gives_what_calc_gives(formula, calc_results):
    rows, theirs = ours(formula), calc_results[formula]
    height, width = len(rows), len(rows[0])
    mine = [str(cell) if isinstance(cell, CellError) else cell for row in rows for cell in row]
    assert mine == cut(theirs, height, width)
    # Beyond its result, an array repeats a single row or holds #N/A: so no cell was left out.
    assert theirs[height][0] in ("#N/A", theirs[0][0] if height == 1 else "#N/A")


@pytest.mark.parametrize("formula", NEWER)
def test_a_newer_function_gives_its_documented_result(formula):
    assert ours(formula) == NEWER[formula]


def test_every_listed_function_is_checked_above():
    used = set(re.findall(r"([A-Z][A-Z0-9.]*)\(", " ".join([*FORMULAS, *NEWER])))
    assert CHECKED.keys() - used == set()


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("MATCH(3,xs)", "a list that is not sorted"),
        ("XLOOKUP(3,xs,ps,,-1,2)", "a list that is not sorted"),
        ('COUNTIF(xs,">1/2/2024")', "countries read differently"),
        ('"03/04/2024"+1', "countries read differently"),
        ("SUM(IFS(xs>2,1,TRUE,0))", "several values where only one"),
        ('SUM(SWITCH(gs,"south",xs,0))', "a range where one value may be meant"),
        ("SUMPRODUCT(SUBTOTAL(3,OFFSET(Data!A2,ROW(xs)-2,0)))", "gives OFFSET several values"),
        ("LOOKUP(3,{1,2,3},Data!A2:A3)", "fewer results than keys"),
        ('TEXT(45322,"[$-407]mmmm")', "gives TEXT the format"),
        ("ROWS(SEQUENCE(1000000,16000))", "more than 20,000,000 values"),
        ("MROUND(1E+300,1E-300)", "too extreme"),
        ('"a"&1E999', "too large"),
        ("Data!A:A*Data!1:1", "more than 20,000,000 values"),
        ("IFERROR(MMULT(xs,xs),0)", 'uses "MMULT"'),
        ("IFERROR(nosuchname,0)", "not a cell or name"),
    ],
)
def test_what_the_engine_would_get_wrong_in_silence_is_refused(formula, reason):
    with pytest.raises(ValueError, match=f"The formula in Results!A1 .*{reason}"):
        ours(formula)


def test_the_manual_lists_the_functions():
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
    listed = set(manual.partition("```text")[2].partition("```")[0].split())
    assert listed == CHECKED.keys()
