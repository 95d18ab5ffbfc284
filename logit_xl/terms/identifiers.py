"""Columns that say who or what a row belongs to, judged by header and by values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logit_xl.arrays import Floats, patterns
from logit_xl.cells.raw import RawColumn
from logit_xl.cells.reading import typed_column
from logit_xl.cells.strays import as_category
from logit_xl.cells.table import Table
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import LogitError, Question, counted, quoted
from logit_xl.language.options import Options
from logit_xl.libraries import factorize
from logit_xl.terms.edits import keeping_first, leaving_out
from logit_xl.terms.headers import spaced

_INDIVIDUALS = (
    "subj(ect)?|resp(ondent)?|pat(ient)?|pt|pers(on)?|participant|ind(iv(idual)?)?|emp(loyee)?|cust(omer)?"
    "|client|student|user|account|member|child|mother|case|animal|rat|mouse|chick|plant|tree|litter|cluster"
)
_GROUPS = (
    "fam(ily)?|household|hh|sch(ool)?|class|teacher|doc(tor)?|prov(ider)?|firm|company|store|branch|team"
    "|hosp(ital)?|clinic|site|cent(er|re)|vill(age)?|county|dist(rict)?|state|country|herd|plot|block|pair"
    "|obs|set|stratum|strata|item|player"
)
_NUMBER = "id|no|nr|num|number|code?|ref"
_SAYS_ID = re.compile(r"\b(id|identifier)\b")
_NAMES_A_ROW = re.compile(
    r"\b(ids|key|uuid|guid|name|surname|e ?mail|seqn|serial|index|rownames?)\b|#|\w (no|nr|number)$"
    rf"|^(row|obs|record|rec)? ?({_NUMBER})?$|^[cfhpsu]id$"
)
_NAMES_AN_INDIVIDUAL = re.compile(rf"^(({_INDIVIDUALS}) ?({_NUMBER})?|[cfhpsu]?id|id \d)$")
_NAMES_A_GROUP = re.compile(rf"^({_GROUPS}) ?({_NUMBER})?$")
_MAY_END_IN_ID = re.compile(r"^[a-z]{2,8}(id|no|num)$")  # famid, but also paid
_NEARLY_ALL = 0.9
_FEWEST_INDIVIDUALS, _FEWEST_GROUPS = 5, 21  # to cluster by; fewer are the levels of a category


@dataclass(frozen=True, eq=False)
class Identifier:
    name: str
    codes: Floats  # NaN where blank
    distinct: int
    filled: int
    is_text: bool
    says_id: bool
    of_unit: bool  # its header names a person or a group, which may have several rows

    @property
    def is_unique(self) -> bool:
        return self.distinct == self.filled

    @property
    def is_nearly_unique(self) -> bool:
        return self.distinct > _NEARLY_ALL * self.filled

    @property
    def can_be_a_predictor(self) -> bool:
        """Whether its levels, such as states, mean something as they stand. Codes used as amounts do not."""
        return self.is_text and not (self.says_id or self.is_nearly_unique)

    @property
    def is_place(self) -> bool:
        """Whether it is a category of groups with names, such as states, and not of individuals."""
        return self.can_be_a_predictor and not _NAMES_AN_INDIVIDUAL.search(spaced(self.name))

    @property
    def has_few_values(self) -> bool:
        is_individual = _NAMES_AN_INDIVIDUAL.search(spaced(self.name))
        return self.distinct < (_FEWEST_INDIVIDUALS if is_individual else _FEWEST_GROUPS)

    @property
    def can_cluster(self) -> bool:
        """Whether its repeats are of one person or group, and not just of a name."""
        is_namesakes = self.is_text and self.is_nearly_unique
        is_unit = self.says_id or (self.of_unit and not is_namesakes)
        return is_unit and not self.has_few_values and self.filled > _NEARLY_ALL * len(self.codes)

    def lies_within(self, other: "Identifier") -> bool:
        both = np.isfinite(self.codes + other.codes)
        return len(patterns([self.codes[both], other.codes[both]], int(both.sum()))[0]) <= self.distinct


def cell_codes(raw: RawColumn) -> Floats:
    """A number for each distinct cell, whatever it holds."""
    if raw.codes is None:
        return raw.numbers
    return np.where(raw.codes < 0, len(raw.texts) + 1.0 + factorize(raw.numbers)[0], raw.codes)


def _has_fractions(table: Table, name: str) -> bool:
    """Whether a column has fractions, as the body mass index has and a code has not."""
    try:
        return bool((typed_column(table, name).values % 1 > 0).any())
    except LogitError:  # codes may mix numbers with words
        return False


def _groups_rows(codes: Floats, sizes: Floats) -> bool:
    """Whether equal codes stand together or are evenly used, which years of `school` are not."""
    runs = 1 + np.count_nonzero(np.diff(codes))
    return len(sizes) > 2 and bool(runs <= 1.2 * len(sizes) or sizes.std() < 0.25 * sizes.mean())


def identifier(table: Table, name: str) -> Identifier | None:
    """The column as an identifier, if its header and values agree that it is one."""
    header, raw = spaced(name), table.raw(name)
    says_id = bool(_SAYS_ID.search(header))
    of_unit = bool(_NAMES_AN_INDIVIDUAL.search(header) or _NAMES_A_GROUP.search(header))
    is_named = says_id or of_unit or name in table.unnamed or _NAMES_A_ROW.search(header)
    if not (is_named or _MAY_END_IN_ID.search(header)):
        return None
    if not (says_id or name in table.unnamed) and _has_fractions(table, name):
        return None
    is_filled, is_text = ~raw.blank(), any(re.search(r"[^\W\d]", text) for text in raw.texts[:20])
    codes = np.where(is_filled, cell_codes(raw), np.nan)
    sizes = np.unique(codes[is_filled], return_counts=True)[1].astype(float)
    found = Identifier(name, codes, len(sizes), int(sizes.sum()), is_text, says_id, of_unit or not is_named)
    if found.is_nearly_unique:
        return found if is_named and (found.is_unique or name not in table.unnamed) else None
    if says_id or found.has_few_values or not found.of_unit:
        return found if says_id else None
    is_plain = is_named and (is_text or (len(sizes) >= _FEWEST_GROUPS and re.search(f"({_NUMBER})$", header)))
    return found if is_plain or _groups_rows(codes[is_filled], sizes) else None


def cluster_among(found: Sequence[Identifier], options: Options) -> Identifier | None:
    """The one to cluster by: the finest, or the coarsest that holds it, as a school holds its pupils."""
    if options.is_survey and options.columns_read != [options.weights]:
        return None
    if options.cluster or options.method == "firth" or options.strictly_binomial:
        return None
    usable = [one for one in found if one.can_cluster]
    best = None
    for one in sorted(usable, key=lambda one: -one.distinct):
        best = one if best is None or best.lies_within(one) else best
    return best


def identifier_question(table: Table, model: str, one: Identifier, clusters: bool) -> Question:
    """What to do with an identifier whose values repeat."""
    name = quoted(one.name)
    cause = (
        f"Column {name} looks like an identifier, but its values repeat: "
        f"it has {one.distinct:,} in {counted(one.filled, 'row')}."
    )
    cluster = Choice(
        options=typed_option("cluster", one.name),
        meaning=f"allow for rows with the same {name} being alike",
        suggested=clusters,
    )
    is_category = one.has_few_values and not one.is_nearly_unique and one.distinct > 1
    ways = [cluster, leaving_out(model, [one.name], suggested=not (clusters or is_category))]
    if is_category:
        ways.insert(
            0,
            as_category(one.name, typed_column(table, one.name, (), "either").ordered(()).levels or (), True),
        )
    return Question(cause, *ways, *keeping_first(table, model, [one.name]), column=one.name)
