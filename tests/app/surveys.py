"""A generated survey, as its owner might save it."""

import io

import numpy as np
import pandas as pd

SCALE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def survey(rows=500, seed=1):
    random = np.random.default_rng(seed)
    age, region = random.integers(18, 80, rows), random.choice(["North", "South", "West"], rows)
    member = random.choice(["Yes", "No"], rows)
    lean = 0.03 * (age - 50) + 0.9 * (member == "Yes") - 0.6 * (region == "West")
    data = pd.DataFrame({
        "Respondent ID": np.arange(rows) + 1000 * seed,
        "Age": age,
        "Region": region,
        "Member": member,
        "Income band": random.choice(["Low", "Middle", "High", "Refused"], rows, p=[0.3, 0.4, 0.24, 0.06]),
        "Children": random.choice([0, 1, 2, 3, 7], rows, p=[0.3, 0.3, 0.25, 0.1, 0.05]),  # 7 is a code
        "Expansion": random.uniform(0.4, 3, rows).round(2),
        "Voted": np.where(lean + random.logistic(size=rows) > 0, "Yes", "No"),
        "Trust": np.take(SCALE, np.digitize(lean + random.logistic(size=rows), [-1.5, -0.5, 0.6, 1.8])),
    })  # fmt: skip
    data.loc[random.random(rows) < 0.04, "Voted"] = "Refused"
    return data


def as_csv(data):
    return data.to_csv(index=False).encode()


def as_xlsx(**sheets):
    """Each table under a title."""
    with pd.ExcelWriter(content := io.BytesIO(), engine="xlsxwriter") as book:
        for name, data in sheets.items():
            data.to_excel(book, sheet_name=name, index=False, startrow=2)
            book.sheets[name].write(0, 0, "Members' survey")
    return content.getvalue()
