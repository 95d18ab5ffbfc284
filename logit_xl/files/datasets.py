"""Files whose columns already have types: parquet, SPSS, Stata and SAS."""

from collections.abc import Collection, Mapping
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import replace
from json import JSONDecodeError
from pathlib import Path
from typing import Any

import pandas as pd

from logit_xl import limits
from logit_xl.cells.raw import shortest_decimals
from logit_xl.cells.saved import SAVED
from logit_xl.choices import ForCommand
from logit_xl.errors import EncodingError, LogitError, damaged, quoted, suggestion
from logit_xl.files.sas import convert_dates, with_usual_header
from logit_xl.files.spss import saved_weight, unselected_rows, weight_place
from logit_xl.files.value_labels import apply_labels
from logit_xl.held import DataFile, for_library


def read_dataset(path: DataFile, encoding: str | None, codes: bool | Collection[str]) -> pd.DataFrame:
    if path.suffix.lower() == ".parquet":
        return _parquet(path)
    try:
        with ProcessPoolExecutor(1) as apart:  # ReadStat can crash on a damaged file, and would take us along
            frame, labels, variable_labels, weight_column = apart.submit(
                _statistics_file, path, encoding
            ).result()
    except BrokenProcessPool as error:
        raise damaged(path, "the reader stopped") from error
    as_numbers = labels if codes is True else {_column_name(frame, typed) for typed in codes or ()}
    weight, unselected = saved_weight(frame, weight_column), unselected_rows(frame)
    as_numbers = {*as_numbers, *([weight.column] if weight else [])}
    saved = apply_labels(frame, labels, as_numbers)
    frame.attrs[SAVED] = replace(
        saved, variable_labels=variable_labels, weight=weight, unselected_rows=unselected
    )
    return frame


def _column_name(frame: pd.DataFrame, typed: str) -> str:
    for name in frame.columns:
        if name.casefold() == typed.casefold():
            return name
    raise LogitError(f"No column {quoted(typed)}. {suggestion(typed, frame.columns)}")


def _require_size(rows: int, columns: int) -> None:
    advice = "Keep only the rows and columns that the model needs."
    limits.require(rows, limits.ROWS, "rows", advice)
    limits.require(columns, limits.COLUMNS, "columns", advice)
    limits.require(8 * rows * columns, limits.UNZIPPED_BYTES, "bytes of data", advice)


def _parquet(path: DataFile) -> pd.DataFrame:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise LogitError('A parquet file needs an extra. Run: pip install "logit-xl[parquet]"') from None
    try:
        with ParquetFile(for_library(path)) as file:
            about = file.metadata
            _require_size(about.num_rows, about.num_columns)
            size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            limits.require(size, limits.UNZIPPED_BYTES, "bytes of data", "Keep only the columns needed.")
            frame = file.read().to_pandas(split_blocks=True, self_destruct=True)
    except (pyarrow.ArrowException, OSError, JSONDecodeError, UnicodeError) as error:
        raise damaged(path, error) from error
    indexed = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return (frame.reset_index(indexed) if indexed else frame).reset_index(drop=True)


def _encoding_refusal(path: DataFile, encoding: str | None) -> LogitError:
    problem = (
        f"is not {encoding} text"
        if encoding
        else "is not in the encoding that the file declares, or that one is unknown"
    )
    other = "utf-8" if encoding and "1252" in encoding else "cp1252"
    return EncodingError(
        f"The text in {quoted(path.name)} {problem}. Name its encoding",
        ForCommand(f", as in --encoding {other}"),
        ".",
    )


def _statistics_file(
    path: DataFile, encoding: str | None
) -> tuple[pd.DataFrame, Mapping[str, Any], dict[str, str], str | None]:
    """The data, with user-missing codes as missing; value and variable labels; and the weight's column."""
    import pyreadstat

    kind = path.suffix.lower()
    is_sas = kind == ".sas7bdat"
    read: Any = {".dta": pyreadstat.read_dta, ".sas7bdat": pyreadstat.read_sas7bdat}.get(
        kind, pyreadstat.read_sav
    )

    def source(file: DataFile) -> Any:
        return with_usual_header(file, bool(encoding)) if is_sas else for_library(file)

    try:
        _, about = read(source(path), metadataonly=True, encoding=encoding)
        _require_size(about.number_rows or 0, about.number_columns)
        frame, about = read(source(path), encoding=encoding, disable_datetime_conversion=is_sas)
        sets = dict(about.value_labels)
        if is_sas:
            convert_dates(frame, about.original_variable_types)
        if is_sas and isinstance(path, Path):  # SAS keeps value labels in a file of their own
            for catalog in (path.with_name("formats.sas7bcat"), path.with_suffix(".sas7bcat")):
                if catalog.is_file():
                    sets |= pyreadstat.read_sas7bcat(source(catalog), encoding=encoding)[1].value_labels
    except UnicodeError:
        raise _encoding_refusal(path, encoding) from None
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError) as error:
        if "encoding" in str(error) or "character set" in str(error):  # ReadStat gives only the sentence
            raise _encoding_refusal(path, encoding) from None
        raise damaged(path, error) from error
    for name, stored_as in about.readstat_variable_types.items():
        if stored_as == "float" and frame[name].dtype.kind == "f":  # Stata's default, widened by ReadStat
            frame[name] = shortest_decimals(frame[name].to_numpy())
    labels = {name: sets[key] for name, key in about.variable_to_label.items() if key in sets}
    place = weight_place(path) if kind in (".sav", ".zsav") else None
    numeric = [name for name in frame.columns if about.readstat_variable_types[name] != "string"]
    described = {name: label for name, label in about.column_names_to_labels.items() if label}
    return frame, labels, described, None if place is None else numeric[place]
