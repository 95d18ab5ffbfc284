"""The portable edition, compiled from the logit_xl formulas that the other editions hold."""

from logit_xl.workbooks.portable.freezing import freeze
from logit_xl.workbooks.portable.record import (
    RECORD_SHEET,
    ResultBlock,
    blocks_of,
    record_of,
    recorded_blocks,
)
from logit_xl.workbooks.portable.workings import WORKINGS_SHEET

__all__ = [
    "RECORD_SHEET",
    "WORKINGS_SHEET",
    "ResultBlock",
    "blocks_of",
    "freeze",
    "record_of",
    "recorded_blocks",
]
