"""Which columns are put in order, and which are left alone."""

import pandas as pd
import pytest

from logit_xl.cells.reading import typed_column
from logit_xl.cells.scale_words import table
from logit_xl.cells.scales import recognise
from logit_xl.cells.table import read_table


def column(labels, expected="either"):
    return typed_column(read_table(pd.DataFrame({"x": sorted(labels * 2, key=str)})), "x", expected=expected)


@pytest.mark.parametrize(
    "text",
    [
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
        "Got a lot worse|Got a little worse|Stayed the same|Got a little better|Got a lot better",
        "Very badly|Fairly badly|Neither|Fairly well|Very well",
        "DISAGREE STRONGLY|disagree_somewhat|Neutral|Agree Somewhat|Agree strongly",
        "Strongly disagree|Disagree|Somewhat disagree|Undecided|Somewhat agree|Agree|Strongly agree",
        "Disagree|Agree|Strongly agree",
        "Very dissatisfied|Fairly dissatisfied|Neither satisfied nor dissatisfied|Very satisfied",
        "Very unlikely|Unlikely|Likely|Very likely",
        "Very uncomfortable|Uncomfortable|Neutral|Comfortable",
        "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
        "Not difficult at all|Somewhat difficult|Very difficult|Extremely difficult",
        "Not at all|Slightly|Very",
        "Never|Rarely|Sometimes|Often|Always",
        "Never|Monthly|Weekly|Daily",
        "Poor|Fair|Good|Very good|Excellent",
        "Low|High",
        "Low (0-3)|Medium (4-6)|High (7+)",
        "Mon|Tue|Fri|Sun",
        "January|Feb|Sept",
        "Under 5|5-9|10–14|50+",
        "<5|5 to 64 years|65 and over",
        "Less than $10,000|$10,000 to $19,999|$20,000 - $99,999|$100,000 or more",
        "Under £5k|£5-20k|Over £20k",
        "(-Inf,-5]|(-5,0]|(0,5]|(5,1e+03]",
        "Below -10|-10 to -6|-5--1|0-4",
        "None|Less than 1 year|1 year|2-5 years|More than 5 years",
        "0|1|2|3+",
        "3-6 months|1-2 years",
        "6 months|1 year|2 years",
        "None|Under 6 weeks|2-6 months|7 months to 1 year|1-2 yrs|More than 2 years",
        "Less than 30 minutes|30 min - 1 hour|1-2 hours",
        "Never|1-2 times|3 or more times",
        "Strongly disagree|Disagree|Neutral",
        "Very low|Somewhat low|Somewhat high|Very high",
        "1 - Poor|2. Fair|3) Good",
        "1 - Not at all useful|2 - So-so|3 - Very useful",
        "0 - Hopeless|1|2|3|4|5|6|7|8|9|10 - Perfect",
        "5 - Strongly disagree|4 - Disagree|2 - Agree|1 - Strongly agree",
    ],
)
def test_levels_run_from_low_to_high_and_non_answers_go_last(text):
    levels, aside = text.split("|"), ["Don't know", "Other", "Refused"]
    assert list(column(levels).levels) == levels
    found = column(aside + levels)
    assert list(found.levels) == levels + aside
    assert found.scale.held(found.levels) == levels


@pytest.mark.parametrize(
    "text",
    [
        "No|Yes",
        "Don't know|No|Yes",
        "1. Yes|2. No",
        "Insured|Uninsured",
        "M|S",
        "East|North|South",
        "1. North|2. South|3. East",
        "Agree|Banana|Disagree",
        "Never|Occasionally|Sometimes",
        "Agree|Disagree|Quite agree|Strongly agree",
        "0-10|5-15|20+",
        "1|2|3|3+",
        "1-2 years|18 months",
        "1-2 years|3-6 miles",
        "1-2 years ago|3-5 years ago|Never",
        "1-5 years|Less than 1 year|Never",
        "00s|80s|90s",
        "1-5|6-10|-9",
        "1-5|6-10|99",
        "Low|Somewhat low|Very low",
        "Dissatisfied|Somewhat dissatisfied|Very dissatisfied",
        "1-2|3-5|6 months",
        "$1-5|£6-10",
        "1-2 million|500-999",
        "1.000-1.999|500-999",
        "1pm|2pm|12pm",
        "1-year|2-week|3-month",
        "1-0|2-1|3-2",
        "Site 1|Site 2|Site 10",
        "1 - Poor|2 - Fair|3 - Good|4 - Never tried it",
        "1 - Poor|2|3|4|5 - Excellent|9",
        "Dec (2019)|Jan (2020)|May (2019)",
        "1 - Very good|2|3|4|5 - Very poor",
    ],
)
def test_a_doubtful_order_is_no_order(text):
    found = column(text.split("|"))
    assert found.scale is None
    assert list(found.levels) == text.split("|")


def test_labelled_ends_are_no_stray_words():
    assert column(["1 - Poor", 2, 3, 4, "5 - Excellent"], "unknown").scale


@pytest.mark.parametrize("line", table()["scales"] + table()["cycles"])
def test_no_scale_in_the_table_contradicts_another(line):
    points = tuple(point.split("|")[0].strip(" ?\n") for point in line.split(" <"))
    assert recognise(points[::-1]).held(points) == list(points)
