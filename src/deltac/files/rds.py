"""R's data frames. A column is a bare vector, to which its class and attributes give a meaning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from deltac.files.cells import FileError, find_columns, numbered

_UNITS = {"secs": "s", "mins": "min", "hours": "h", "days": "D", "weeks": "W"}
_KNOWN_CLASSES = {
    *("factor", "ordered", "Date", "IDate", "POSIXct", "POSIXt", "difftime", "hms", "Duration"),
    *("integer64", "haven_labelled", "haven_labelled_spss", "labelled", "labelled_spss"),
    *("vctrs_vctr", "AsIs", "matrix", "array", "glue"),
    *("numeric", "double", "integer", "logical", "character"),
}


class _Vector:
    """Converted on demand, so that an unused column or attribute may hold anything."""

    def __init__(self, stored: Any, encoding: str | None) -> None:
        self.stored, self.encoding = stored, encoding
        self.attributes: dict[str, _Vector] = {}
        pair = stored.attributes
        while pair is not None and pair.tag is not None:
            symbol = pair.tag.referenced_object or pair.tag
            value, pair = pair.value
            self.attributes[symbol.value.value.decode("latin1")] = _Vector(value, encoding)

    @property
    def kind(self) -> str:
        return str(self.stored.info.type.name)

    def values(self) -> Any:
        from rdata.conversion import convert

        return convert(replace(self.stored, attributes=None), default_encoding=self.encoding)

    def attribute(self, name: str) -> list[Any]:
        return self.attributes[name].values().tolist() if name in self.attributes else []


def read_rds(content: bytes, wanted: Sequence[str]) -> pd.DataFrame:
    from rdata.parser import parse_data

    parsed = parse_data(content, extension=".rds")
    frame = _Vector(parsed.object, parsed.extra.encoding)
    if "data.frame" not in frame.attribute("class"):
        raise FileError(" does not hold a data frame.")
    columns, value_labels = {}, {}
    for name, position in find_columns(list(map(str, frame.attribute("names"))), wanted).items():
        column = _Vector(frame.stored.value[position], frame.encoding)
        _check(name, column)
        columns[name] = _as_cells(column)
        # haven's name for them, and foreign's
        for key in column.attributes.keys() & {"labels", "value.labels"}:
            pairs = zip(column.attribute(key), column.attributes[key].attribute("names"))  # noqa: B905
            value_labels[name] = {code: label for code, label in pairs if pd.notna(code)}
    return numbered(columns, value_labels)


def _check(name: str, column: _Vector) -> None:
    unknown = [each for each in column.attribute("class") if each not in _KNOWN_CLASSES]
    if unknown:
        raise FileError(
            f": column {name!r} has R's class {unknown[0]}, which deltac does not know. Save it "
            "as plain numbers, text, a factor, dates or a difftime."
        )
    is_wide = np.prod(column.attribute("dim")[1:]) > 1  # scale() gives a matrix of one column
    if is_wide or column.kind not in ("LGL", "INT", "REAL", "STR"):
        raise FileError(f": column {name!r} holds lists or a matrix, not single values.")


def _as_cells(column: _Vector) -> Any:
    classes, values = column.attribute("class"), column.values()
    if "factor" in classes:
        levels = column.attribute("levels")  # addNA() puts a missing value among them
        named = [level for level in levels if level is not None]
        categories = pd.Categorical(levels, named, ordered="ordered" in classes)
        return categories.take(np.ma.filled(values, 0) - 1, allow_fill=True)
    if "integer64" in classes:
        whole = np.asarray(values).view(np.int64)
        return pd.arrays.IntegerArray(whole, whole == -(2**63))
    if column.kind == "STR":
        return pd.Series(values).mask(np.isin(values, column.attribute("na_values")))
    numbers = np.ma.filled(values.astype(float), np.nan)
    if "Date" in classes:
        return numbers.astype("datetime64[D]")
    if "POSIXct" in classes:
        return pd.to_datetime(numbers, unit="s", errors="coerce")
    if "difftime" in classes or "Duration" in classes:
        (unit,) = column.attribute("units") or ["secs"]
        return pd.to_timedelta(numbers, _UNITS[unit])
    low, high = column.attribute("na_range") or (np.nan, np.nan)
    coded = np.isin(numbers, column.attribute("na_values")) | ((low <= numbers) & (numbers <= high))
    return np.where(coded, np.nan, numbers)
