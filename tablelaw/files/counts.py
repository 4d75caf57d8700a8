"""The counts of a sheet, without its totals, which must add up."""

from dataclasses import dataclass

from tablelaw.enumerate.spaces.margins import Table
from tablelaw.files.clues import is_called_total
from tablelaw.files.numerals import decimal_mark, parse_count
from tablelaw.files.sheet import Sheet
from tablelaw.runtime.errors import InputError

TOTAL_ROW, TOTAL_COLUMN = "total-row", "total-column"
_LINE = {TOTAL_ROW: "row", TOTAL_COLUMN: "column"}
_NOTHING = ("", "-", "–", "—", ".")  # how pivot tables and reports write 0


@dataclass(frozen=True)
class Counts:
    table: Table
    totals: frozenset[str]  # those of TOTAL_ROW and TOTAL_COLUMN that were left out
    left_out: tuple[str, ...]

    def unnamed_totals(self) -> dict[str, int]:
        """For each kind of total that the table may still hold, −1 or 0: the last or first line."""
        found = {kind: _line_of_sums(_lines(self.table, kind)) for kind in _LINE}
        return {
            kind: at for kind, at in found.items() if at is not None and kind not in self.totals
        }

    def without(self, kinds: frozenset[str]) -> "Counts":
        table, left_out, found = self.table, list(self.left_out), self.unnamed_totals()
        for kind in sorted(kinds - self.totals, reverse=True):
            lines = _lines(table, kind)
            if kind not in found and lines != (lines[0],) * 2:
                raise InputError(f"neither the last {_LINE[kind]} nor the first sums the others")
            last = found.get(kind, -1) == -1
            table = _lines(lines[:-1] if last else lines[1:], kind)
            left_out.append(f"the {'last' if last else 'first'} {_LINE[kind]}, of totals")
        return Counts(table, self.totals | kinds, tuple(left_out))


def read_counts(sheet: Sheet, trust_names: bool) -> Counts:
    """The counts outside the lines that are called totals. A blank is read as 0, for now."""
    every_row = range(len(sheet.body))
    rows = [i for i in every_row if not (trust_names and is_called_total(*sheet.labels[i]))]
    cols = [j for j in sheet.columns if not (trust_names and is_called_total(sheet.header[j]))]
    if not rows or not cols:
        raise InputError("there are totals but no counts")
    written = {sheet.body[i].cells[j] for i in rows for j in cols}.difference(_NOTHING)
    mark = decimal_mark(written, sheet.separator)

    def count(i: int, j: int) -> int:
        cell = sheet.body[i].cells[j]
        return 0 if cell in _NOTHING else parse_count(cell, sheet.place(i, j), mark)

    table = tuple(tuple(count(i, j) for j in cols) for i in rows)
    stated = [
        (TOTAL_ROW, sheet.body[i].place, [count(i, j) for j in cols])
        for i in sorted(set(every_row).difference(rows))
    ] + [
        (TOTAL_COLUMN, f"column {j + 1}", [count(i, j) for i in rows])
        for j in sorted(set(sheet.columns).difference(cols))
    ]
    for kind, place, totals in stated:
        if totals != list(map(sum, zip(*_lines(table, kind), strict=True))):
            raise InputError(
                f"{place} is called a total but is not the sum of the other {_LINE[kind]}s; "
                "correct it, remove it, or rename it if it holds counts"
            )
    notes = (f"the totals in {place}" for _, place, _ in stated)
    return Counts(table, frozenset(kind for kind, _, _ in stated), (*sheet.left_out, *notes))


def refuse_blanks(sheet: Sheet) -> None:
    """A blank is 0 only where totals confirm it."""
    for i, line in enumerate(sheet.body):
        for j in sheet.columns:
            if line.cells[j] in _NOTHING:
                parse_count(line.cells[j], sheet.place(i, j))


def _lines(table: Table, kind: str) -> Table:
    return table if kind == TOTAL_ROW else tuple(zip(*table, strict=True))


def _line_of_sums(lines: Table) -> int | None:
    """−1 or 0 if the last or the first line is the sum of two or more others."""
    sums = tuple(map(sum, zip(*lines, strict=True)))
    for at in (-1, 0):
        if sums == tuple(2 * entry for entry in lines[at]) and sum(map(any, lines)) > 2:
            return at
    return None
