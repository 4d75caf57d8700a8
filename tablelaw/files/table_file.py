"""Find the counts among a file's titles, labels and totals.

Text speaks for itself. Numbers that may be labels or totals are never taken on a guess: either the
file settles it, and a note says so, or the user is asked for `--layout`.
"""

import re
from itertools import pairwise

from tablelaw.enumerate.spaces.margins import Table
from tablelaw.files.grid import SPACES, Line
from tablelaw.files.numerals import is_numeric, parse_count
from tablelaw.runtime.errors import InputError

LAYOUT_WORDS = ("plain", "header", "labels", "total-row", "total-column", "totals")

_TOTAL = re.compile(
    r"((grand|row|col|column|sub)[\W_]*)?(totals?|totale|totaal|sums?|summe|gesamt|margins?|all|σ)"
    r"\W*",
    re.I,
)
_NAMES_LABELS = re.compile(
    r"(id|index|year|age|dose|group|class|level|grade|row|category|unnamed: 0|.*\\.*)\W*", re.I
)
_YEARS = range(1800, 2200)

Layout = frozenset[str] | None  # None leaves it to the file


def parse_layout(text: str | None) -> Layout:
    if text is None:
        return None
    words = set(re.findall(r"[^,\s]+", text.lower()))
    if not words or not words <= set(LAYOUT_WORDS):
        raise InputError(f"--layout takes some of {', '.join(LAYOUT_WORDS)}, not {text!r}")
    return frozenset(words | ({"total-row", "total-column"} if "totals" in words else set()))


def find_table(lines: list[Line], separator: str, layout: Layout) -> tuple[Table, list[str]]:
    """The counts, and a phrase for each part of the file that was left out."""
    sheet = _Sheet(lines, separator, layout)
    sheet.take_numeric_header()
    sheet.take_labels()
    sheet.take_text_columns()
    return sheet.without_unnamed_totals(sheet.without_named_totals()), sheet.left_out


class _Sheet:
    def __init__(self, lines: list[Line], separator: str, layout: Layout) -> None:
        self.separator, self.layout = separator, layout
        self.left_out: list[str] = []
        self.first_column = 0  # of the counts
        self.named_totals: set[str] = set()
        above, numbered, below = _split_body(lines, separator)
        if above or below:
            self.left_out.append(f"text in {', '.join(line.place for line in above + below)}")

        width = max(len(_trimmed(line.cells)) for line in numbered)
        wide = [line.cells for line in above if len(_trimmed(line.cells)) > 1]
        self.header = _trimmed(wide[-1]) if wide else []
        if separator != SPACES and len(self.header) == width + 1 == len(numbered[0].cells):
            width += 1  # a named column with nothing in it
        self.body = [Line(place, (cells + [""] * width)[:width]) for place, cells in numbered]
        while not any(line.cells[self.first_column] for line in self.body):
            self.first_column += 1
        self.corner = self.header[self.first_column] if len(self.header) == width else None
        self.short_header = len(self.header) == width - 1
        self.header = ([""] * width + self.header)[-width:]
        self.labels = [""] * len(self.body)
        if separator != SPACES and all(len(line.cells) > width for line in numbered):
            self.left_out.append("empty cells at the end of every line")

    def _column(self, j: int) -> list[str]:
        return [line.cells[j] for line in self.body]

    def _ask(self, doubt: str, word: str) -> InputError:
        return InputError(
            f"{doubt}; if so add --layout {word}, and if they are counts --layout plain"
        )

    def take_numeric_header(self) -> None:
        """Move the first line of numbers to the header, if that is what it is."""
        first, *rest = (line.cells[self.first_column :] for line in self.body)
        labelled = not first[0] or not is_numeric(first[0])
        if self.layout is not None:
            is_header = "header" in self.layout and not any(self.header)
        elif any(self.header) or not rest:
            is_header = False
        else:
            below = [cells[0] for cells in rest if not _TOTAL.fullmatch(cells[0])]
            names = _integers(first[1:])
            is_header = any(map(_TOTAL.fullmatch, first[1:])) or (
                not first[0]
                and (not any(map(is_numeric, below)) or _ordered(names, _integers(below)))
            )
            others = [_integers(cells[labelled:]) for cells in rest]
            values = _integers(first[labelled:])
            named = bool(_NAMES_LABELS.fullmatch(first[0]))
            if not is_header and _like_labels(values, others, labelled or values == [0, 1], named):
                raise self._ask(f"the numbers in {self.body[0].place} may be labels", "header")
        if is_header:
            if not rest:
                raise InputError("there are no counts below the header")
            (place, self.header), self.corner = self.body.pop(0), first[0]
            self.labels.pop()
            self.left_out.append(f"the header in {place}")

    def take_labels(self) -> None:
        column = self._column(self.first_column)
        has_labels = (
            not any(map(is_numeric, column))
            or self.corner == ""
            or any(map(_TOTAL.fullmatch, column))
            or "labels" in (self.layout or ())
        )
        if not has_labels and self.layout is None:
            rest = range(self.first_column + 1, len(self.header))
            others = [_integers(self._column(j)) for j in rest]
            named = bool(_NAMES_LABELS.fullmatch(self.corner or ""))
            named |= self.short_header and self.separator != SPACES
            if _like_labels(_integers(column), others, any(self.header), named):
                raise self._ask("the numbers in the first column may be labels", "labels")
        if has_labels:
            self.labels = column
            self.first_column += 1
            self.left_out.append("the row labels")
        if self.first_column == len(self.header):
            raise InputError("there are labels but no counts")

    def take_text_columns(self) -> None:
        """Leave out headed columns of text after the counts, such as remarks or labels."""
        while self.header[-1] and len(self.header) > self.first_column + 1:
            column = self._column(len(self.header) - 1)
            if any(map(is_numeric, column)) or not any(column):
                return
            self.left_out.append(f"the text under {self.header.pop()!r}")
            self.labels = self.labels if any(self.labels) else column

    def _counts(self, rows: list[int], cols: list[int]) -> Table:
        pointed = all("." in self.body[i].cells[j] for i in rows for j in cols)
        mark = "." if pointed and self.separator != ";" else ""

        def count(i: int, j: int) -> int:
            text, place = self.body[i].cells[j], f"{self.body[i].place}, column {j + 1}"
            quoted_comma = self.separator == "," and "," in text
            try:
                return parse_count(text, place, "." if quoted_comma else mark)
            except InputError as error:
                hints = ["header"] * (i == 0 and not any(self.header))
                hints += ["labels"] * (j == self.first_column and not any(self.labels))
                if is_numeric(text) or not hints:
                    raise
                advice = f"if it stands among labels, add --layout {','.join(hints)}"
                raise InputError(f"{error}; {advice}") from error

        return tuple(tuple(count(i, j) for j in cols) for i in rows)

    def without_named_totals(self) -> Table:
        """The counts outside lines that are called totals, once those are seen to add up."""
        every_row, every_col = range(len(self.body)), range(self.first_column, len(self.header))
        trusted = "plain" not in (self.layout or ())
        rows = [i for i in every_row if not (trusted and _TOTAL.fullmatch(self.labels[i]))]
        cols = [j for j in every_col if not (trusted and _TOTAL.fullmatch(self.header[j]))]
        if not rows or not cols:
            raise InputError("there are totals but no counts")
        table = self._counts(rows, cols)
        totals = [
            *(("row", self.body[i].place, [i], cols) for i in every_row if i not in rows),
            *(("column", f"column {j + 1}", rows, [j]) for j in every_col if j not in cols),
        ]
        for kind, place, at_rows, at_cols in totals:
            stated = [entry for row in self._counts(at_rows, at_cols) for entry in row]
            if stated != list(map(sum, _transposed(table) if kind == "row" else table)):
                raise InputError(
                    f"{place} is called a total but is not the sum of the other {kind}s; "
                    "correct or remove it, or add --layout plain if it holds counts"
                )
            self.left_out.append(f"the totals in {place}")
        self.named_totals = {kind for kind, *_ in totals}
        return table

    def without_unnamed_totals(self, table: Table) -> Table:
        lines = {"row": table, "column": _transposed(table)}
        kinds = [kind for kind in lines if kind not in self.named_totals]
        found = {kind: at for kind in kinds if (at := _total_line(lines[kind])) is not None}
        if self.layout is not None:
            asked = [kind for kind in kinds if f"total-{kind}" in self.layout]
            for kind in asked:
                if kind not in found and lines[kind] != (lines[kind][0],) * 2:
                    raise InputError(f"neither the last {kind} nor the first sums the others")
            found = {kind: found.get(kind, -1) for kind in asked}
        elif len(found) == 1:
            ((kind, at),) = found.items()
            doubt = f"the {'last' if at else 'first'} {kind} sums the others, so it may be totals"
            raise self._ask(doubt, f"total-{kind}")
        for kind in lines:
            if kind in found:
                table = table[:-1] if found[kind] else table[1:]
                self.left_out.append(f"the {'last' if found[kind] else 'first'} {kind}, of totals")
            table = _transposed(table)
        return table


def _split_body(lines: list[Line], separator: str) -> tuple[list[Line], list[Line], list[Line]]:
    """The lines above the numbers, those that hold them, and those below."""
    numbers = [sum(map(is_numeric, line.cells)) for line in lines]
    most = max(numbers, default=0)
    if not most:
        raise InputError("it holds no table of numbers")

    def is_prose(k: int) -> bool:
        """Text, perhaps with a number in it, as in the title "Table 1"."""
        filled = list(filter(None, lines[k].cells))
        if separator == SPACES and numbers[k] < most and not is_numeric(filled[0]):
            unlabelled = is_numeric(lines[numbers.index(most)].cells[0])
            return unlabelled or not all(map(is_numeric, filled[1:])) or not numbers[k]
        return numbers[k] == 0

    data = [k for k in range(len(lines)) if not is_prose(k)]
    start, stop = data[0], data[-1] + 1
    for k in data[:-1]:  # a short line of numbers above a header is a note, such as "Year,2020"
        if numbers[k] == most:
            break
        if k + 1 not in data and len(_trimmed(lines[k + 1].cells)) >= most:
            start = data[data.index(k) + 1]
    # A lone word below labelled rows is a row whose counts are missing, and must be reported.
    while stop < len(lines) and separator != SPACES and len(lines[stop].cells) > most:
        if re.search(r"[\s:]", lines[stop].cells[0]):
            break
        stop += 1
    return lines[:start], lines[start:stop], lines[stop:]


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((j for j, cell in enumerate(cells, 1) if cell), default=0)]


def _transposed(table: Table) -> Table:
    return tuple(zip(*table, strict=True))


def _integers(cells: list[str]) -> list[int]:
    """The cells' values if all are short whole numbers, as labels are. Otherwise nothing."""
    matches = [re.fullmatch(r"(\d{1,9})(?:\.0+)?", cell) for cell in cells]
    return [int(match[1]) for match in matches if match] if all(matches) else []


def _steps(values: list[int]) -> set[int]:
    return {b - a for a, b in pairwise(values)}


def _ordered(*lines: list[int]) -> bool:
    return all(len(values) > 1 and min(_steps(values)) > 0 for values in lines)


def _like_labels(values: list[int], others: list[list[int]], hinted: bool, named: bool) -> bool:
    """Whether a line of numbers reads as labels: years, 1, 2, 3, or 10, 20, 30.

    It is `hinted` if text stands where a heading for them would, and `named` if that text says so.
    """
    if len(values) < 2 or len(set(values)) < len(values) or not others:
        return False
    years = [all(value in _YEARS for value in line) for line in (values, *others)]
    if named or (years[0] and not all(years)):
        return True
    if len(others) < 2 and not (len(values) > 2 and values[0] < 2):
        return False
    numbered = _steps(values) == {1} and (values[0] < 2 or len(values) > 3)
    if len(values) == 2:
        return hinted and numbered
    rounded = _ordered(values) and not any(value % 5 for value in values)
    spaced = len(_steps(values)) == 1 and _ordered(values)
    patterned = numbered or (rounded and (hinted or spaced)) or (hinted and spaced)
    return patterned and not all(len(_steps(line)) == 1 for line in others)


def _total_line(lines: Table) -> int | None:
    """−1 or 0 if the last or the first line is the sum of two or more others."""
    sums = tuple(map(sum, zip(*lines, strict=True)))
    for at in (-1, 0):
        if sums == tuple(2 * entry for entry in lines[at]) and sum(map(any, lines)) > 2:
            return at
    return None
