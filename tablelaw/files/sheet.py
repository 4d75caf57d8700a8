"""The block of a table file that holds its numbers, and the steps that cut it down to counts."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tablelaw.files.numerals import Label, is_numeric
from tablelaw.files.tokens import SPACES, Line
from tablelaw.runtime.errors import InputError

_COUNTS = re.compile(r"counts?|freq|frequency|n", re.I)


@dataclass(frozen=True)
class Sheet:
    """Lines of equal width under a header of that width, which is blank if the file has none."""

    header: list[str]
    body: list[Line]
    separator: str
    columns: list[int]  # those that may still hold counts
    labels: list[tuple[str, ...]]  # for each line of the body
    short_header: bool = False  # whether it had no cell for the first column
    has_axis_name: bool = False  # a lone word above all else, as R prints the columns' variable
    left_out: tuple[str, ...] = ()

    def column(self, j: int) -> list[str]:
        return [line.cells[j] for line in self.body]

    def row(self, i: int) -> list[str]:
        return [self.body[i].cells[j] for j in self.columns]

    def is_text(self, j: int) -> bool:
        return not any(map(is_numeric, self.column(j)))

    @property
    def has_header(self) -> bool:
        return any(self.header)

    @property
    def has_distinct_labels(self) -> bool:
        return len(set(self.labels)) == len(self.labels) and any(self.labels)

    def without_header(self) -> "Sheet":
        """The first line of numbers is the header."""
        (place, header), *body = self.body
        if body and not any(body[0].cells[self.columns[0] + 1 :]):
            del body[0]  # pandas puts the rows' name on a line of its own
        if not body:
            raise InputError("there are no counts below the header")
        short = not header[-1] and bool(header[self.columns[0]])
        return replace(
            self,
            header=["", *header[:-1]] if short else header,
            body=body,
            labels=self.labels[: len(body)],
            left_out=(*self.left_out, f"the header in {place}"),
        )

    def without_labels(self, taken: list[int]) -> "Sheet":
        """The columns `taken` hold labels or remarks."""
        columns = [j for j in self.columns if j not in taken]
        if not columns:
            raise InputError("there are labels but no counts")
        labels = [
            (*before, *(line.cells[j] for j in taken))
            for before, line in zip(self.labels, self.body, strict=True)
        ]
        notes = (f"the labels in column {j + 1}" for j in taken)
        return replace(self, columns=columns, labels=labels, left_out=(*self.left_out, *notes))

    def without_text(self) -> "Sheet":
        """Leave out text before the counts, with an index before it, and headed text after them."""
        first, *rest = self.columns
        unnamed = self.has_header and not self.header[first] and not self.short_header
        before_text = len(rest) > 1 and self.is_text(rest[0]) and any(self.column(rest[0]))
        taken = [first] if self.is_text(first) or unnamed or before_text else []
        while taken and rest and self.is_text(rest[0]) and any(self.column(rest[0])):
            taken.append(rest.pop(0))
        while rest and self.header[rest[-1]] and self.is_text(rest[-1]):
            if not any(self.column(rest[-1])):
                break
            taken.append(rest.pop())
        return self.without_labels(taken)

    def long_columns(self) -> tuple[list[int], int]:
        """In long form, the columns that would hold labels, and the one that would hold counts."""
        columns = list(self.columns)
        if len(columns) > 3 and len(set(self.column(columns[0]))) == len(self.body):
            del columns[0]  # an index
        numeric = [j for j in columns if not self.is_text(j)] or columns
        count = next((j for j in numeric if self.is_called_counts(j)), numeric[-1])
        before = [j for j in columns if j < count]
        return before if len(before) > 1 else [j for j in columns if j != count], count

    def is_called_counts(self, j: int) -> bool:
        return bool(_COUNTS.fullmatch(self.header[j]))

    def widened(self) -> "Sheet":
        """From long form, with a line for each cell. A pair that is not listed counts 0."""
        keys, count = self.long_columns()
        if len(keys) != 2:
            raise InputError(
                f"long form has two columns of labels and one of counts, but here are {len(keys)} "
                "of labels; sum over the others, or keep one layer"
            )
        lines: dict[tuple[str, str], Line] = {}
        for line in self.body:
            pair = line.cells[keys[0]], line.cells[keys[1]]
            if not all(pair):
                raise InputError(f"{line.place} lacks a label; in long form every line has two")
            if lines.setdefault(pair, line) is not line:
                raise InputError(
                    f"{lines[pair].place} and {line.place} both count {pair[0]!r} with "
                    f"{pair[1]!r}; in long form each pair has one line"
                )
        _refuse_respellings(list(lines))
        _refuse_respellings([(col, row) for row, col in lines])
        rows, cols = (list(dict.fromkeys(self.column(j))) for j in keys)

        def cells(row: str) -> Iterator[str]:
            for col in cols:
                line = lines.get((row, col))
                yield (
                    Placed(line.cells[count], f"{line.place}, column {count + 1}") if line else "0"
                )

        note = f"the labels of long form, in columns {keys[0] + 1} and {keys[1] + 1}"
        return Sheet(
            header=list(map(Label, cols)),
            body=[Line(f"the row {row!r}", list(cells(row))) for row in rows],
            separator=self.separator,
            columns=list(range(len(cols))),
            labels=[(row,) for row in rows],
            left_out=(*self.left_out, note),
        )

    def place(self, i: int, j: int) -> str:
        cell = self.body[i].cells[j]
        return cell.place if isinstance(cell, Placed) else f"{self.body[i].place}, column {j + 1}"


class Placed(str):
    """A cell that was moved, with where it stood in the file."""

    place: str

    def __new__(cls, text: str, place: str) -> "Placed":
        cell = super().__new__(cls, text)
        cell.place = place
        return cell


def _refuse_respellings(pairs: list[tuple[str, str]]) -> None:
    """Labels such as "clay" and "Clay." that never meet the same partner may well be one."""
    partners: dict[str, set[str]] = {}
    for label, partner in pairs:
        partners.setdefault(label, set()).add(partner)
    spellings: dict[str, str] = {}
    for label in partners:
        key = re.sub(r"[\s\0]|\.$", "", unicodedata.normalize("NFKC", label).casefold())
        other = spellings.setdefault(key, label)
        if other != label and partners[other].isdisjoint(partners[label]):
            raise InputError(
                f"the labels {other!a} and {label!a} look like one; spell them alike, or rename one"
            )


def find_sheet(lines: list[Line], separator: str) -> Sheet:
    """Set aside the text above and below the numbers. Its last full line above is the header."""
    start, stop = _body_span(lines, separator)
    above, numbered, below = lines[:start], lines[start:stop], lines[stop:]
    width = max(line.width for line in numbered)
    heading = next((line for line in reversed(above) if sum(map(bool, line.cells)) > 1), None)
    if heading and separator != SPACES and heading.width == width + 1 == len(numbered[0].cells):
        width += 1  # a named column with nothing in it
    body = [Line(place, (cells + [""] * width)[:width]) for place, cells in numbered]
    first = next(j for j in range(width) if any(line.cells[j] for line in body))

    header, short = [""] * width, False
    if heading:
        short = heading.width == width - 1 and len(heading.cells) < len(numbered[-1].cells)
        names = ["", *heading.cells[: width - 1]] if short else heading.cells[: heading.width]
        if len(names) == width and all(names[first + 1 :]):
            header = names
    over = above[:-1] if any(header) else above
    text = ", ".join(line.place for line in above + below)
    return Sheet(
        header,
        body,
        separator,
        columns=list(range(first, width)),
        labels=[()] * len(body),
        short_header=short and any(header),
        has_axis_name=separator == SPACES and bool(over) and over[-1].width == 1,
        left_out=(f"text in {text}",) if text else (),
    )


def _body_span(lines: list[Line], separator: str) -> tuple[int, int]:
    numbers = [sum(map(is_numeric, line.cells)) for line in lines]
    most = max(numbers, default=0)
    if not most:
        raise InputError("it holds no table of numbers")
    unlabelled = is_numeric(lines[numbers.index(most)].cells[0])

    def is_prose(k: int) -> bool:
        """Text, perhaps with a number in it, as in the title "Table 1"."""
        first, *rest = filter(None, lines[k].cells)
        if separator != SPACES or numbers[k] in (0, most) or is_numeric(first):
            return numbers[k] == 0
        is_short_row = all(map(is_numeric, rest))
        is_header = is_short_row and len(rest) == most - 1 > 1
        return not is_header and (unlabelled or not is_short_row)

    data = [k for k in range(len(lines)) if not is_prose(k)]
    start, stop = data[0], data[-1] + 1
    for k in data[:-1]:  # a short line of numbers above a header is a note, such as "Year,2020"
        if numbers[k] == most:
            break
        if k + 1 not in data and lines[k + 1].width >= most:
            start = data[data.index(k) + 1]
    # A lone word below labelled rows is a row whose counts are missing, and must be reported.
    while stop < len(lines) and separator != SPACES and len(lines[stop].cells) > most:
        if re.search(r"[\s:]", lines[stop].cells[0]):
            break
        stop += 1
    # So must a line that has no number, but one of the table's own labels.
    labels = {label for line in lines[start:stop] for label in _texts(line)}

    def is_broken_row(line: Line) -> bool:
        return len(line.cells) == len(lines[start].cells) and not labels.isdisjoint(_texts(line))

    while start and is_broken_row(lines[start - 1]) and most == 1:
        start -= 1
    while stop < len(lines) and is_broken_row(lines[stop]):
        stop += 1
    return start, stop


def _texts(line: Line) -> list[tuple[int, str]]:
    return [(j, cell) for j, cell in enumerate(line.cells) if cell and not is_numeric(cell)]
