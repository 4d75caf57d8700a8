"""The results of `check`, as text, JSON and JUnit XML."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import Any
from xml.etree import ElementTree

from tablelaw.enumerate.paper.parameters import SETTABLE, Settings, paper_parameters
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.json_forms import jsonable, parameters_json
from tablelaw.exact.numbers import brief, counted, parse_integer
from tablelaw.exact.result import Result, Verdict, exit_status
from tablelaw.runtime.display import html_table, text_table, wrapped_table
from tablelaw.runtime.storage import PathLike, whole_file

_COUNTED = (Verdict.HOLDS, Verdict.FAILS, Verdict.VACUOUS, Verdict.OUTSIDE, Verdict.UNDECIDED)
_SCOPE = "Instance checks, not proofs (`constants` aside). A star marks the paper's value."
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def margins_of(result: Result) -> Margins | None:
    if result.instance is None:
        return None
    return Margins(*(tuple(map(parse_integer, result.instance[k])) for k in ("rows", "cols")))


def _size(result: Result) -> tuple[int, int]:
    margins = margins_of(result)
    return (margins.total, prod(margins.shape)) if margins else (0, 0)


def place(result: Result) -> str:
    """The instance in a few words: its margins, and U and L where they are not the paper's."""
    margins = margins_of(result)
    if margins is None:
        return "no instance"
    paper = paper_parameters(margins, None, 1)
    own = (
        f" {k}={brief(v)}"
        for k, v in result.parameters.items()
        if k in "UL" and v != getattr(paper, k)
    )
    return short_margins(margins) + "".join(own) + " --paper" * ("--paper" in (result.repeat or ""))


@dataclass(frozen=True, repr=False)
class CheckReport:
    """`margins` and `accuracy` are set if one instance was checked, and None after a sweep."""

    results: tuple[Result, ...]
    jobs: int
    margins: Margins | None = None
    accuracy: int | None = None

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __getitem__(self, name: str) -> list[Result]:
        """The results of one claim, or of one part."""
        found = [r for r in self.results if name in (r.id, r.id.partition("/")[0])]
        if not found:
            raise KeyError(name)
        return found

    @property
    def failures(self) -> list[Result]:
        """Smallest instance first."""
        return sorted((r for r in self.results if r.verdict is Verdict.FAILS), key=_size)

    def status(self, require_holds: bool = False) -> int:
        return exit_status((result.verdict for result in self.results), require_holds)

    @property
    def parameters(self) -> Settings:
        used = {k: v for r in self.results for k, v in r.parameters.items() if self.margins}
        return {name: used[name] for name in SETTABLE if name in used}

    def _by_part(self) -> dict[str, list[Result]]:
        groups: dict[str, list[Result]] = {}
        for result in self.results:
            groups.setdefault(result.id, []).append(result)
        return groups

    def _heading(self) -> str:
        if self.margins is None:
            return f"{counted(self.jobs, 'job')}. {_SCOPE.rpartition(' A star')[0]}"
        values = paper_parameters(self.margins, None, self.accuracy, self.parameters)
        return f"{self.margins}  {values.text(self.parameters)}".rstrip() + f"\n{_SCOPE}"

    def _table(self) -> tuple[list[str], list[list[str]]]:
        if self.margins is not None:
            rows = [[r.id, r.verdict.value, brief(r.cases), r.summary] for r in self.results]
            return ["claim", "verdict", "cases", "found"], rows
        rows = []
        for id, results in self._by_part().items():
            verdicts = Counter(result.verdict for result in results)
            held = [result for result in results if result.verdict is Verdict.HOLDS]
            measured = [result for result in held if result.log2_slack is not None]
            tightest = min(measured, key=lambda r: (r.log2_slack, _size(r)), default=None)
            rows.append(
                [
                    id,
                    *(str(verdicts[verdict] or "·") for verdict in _COUNTED),
                    brief(sum(r.cases for r in results if r.verdict in _COUNTED[:2])),
                    _slack(tightest) if tightest else "",
                ]
            )
        return ["claim", *(verdict.value for verdict in _COUNTED), "cases", "tightest slack"], rows

    def _problems(self) -> list[str]:
        lines = []
        for id, results in self._by_part().items():
            failed = sorted((r for r in results if r.verdict is Verdict.FAILS), key=_size)
            if id == "baseline":
                lines += [f"baseline: {result.summary}" for result in failed[:20]]
            elif failed:
                lines.append(counterexample(failed[0], smallest=self.margins is None))
            elif self.margins is None:
                open_ = [result for result in results if result.verdict is Verdict.UNDECIDED]
                lines += [f"{id} is undecided on {place(r)}: {r.summary}" for r in open_[:1]]
        return lines

    def __repr__(self) -> str:
        header, rows = self._table()
        table = wrapped_table([header, *rows], 110) if self.margins else text_table(header, rows)
        return "\n\n".join([self._heading(), table, *self._problems()])

    def _repr_html_(self) -> str:
        return html_table("\n".join([self._heading(), *self._problems()]), *self._table())

    def to_json(self) -> dict[str, Any]:
        results = [result.to_json() for result in self.results]
        return {"parameters": parameters_json(self.parameters), "results": results}

    def save_junit(self, path: PathLike) -> None:
        """A suite for each part. Vacuous and outside are skips, and undecided is an error."""
        tags = {Verdict.FAILS: "failure", Verdict.UNDECIDED: "error"}
        tags |= dict.fromkeys((Verdict.VACUOUS, Verdict.OUTSIDE), "skipped")
        root = ElementTree.Element("testsuites", name="tablelaw")
        for id, results in self._by_part().items():
            counts = Counter(tags.get(result.verdict) for result in results)
            totals = {"failures": counts["failure"], "errors": counts["error"]}
            totals |= {"skipped": counts["skipped"], "tests": len(results)}
            suite = ElementTree.SubElement(
                root, "testsuite", {k: str(v) for k, v in totals.items()}, name=id
            )
            for result in results:
                name = _NOT_XML.sub("?", result.repeat or result.summary)
                case = ElementTree.SubElement(suite, "testcase", classname=id, name=name)
                if tag := tags.get(result.verdict):
                    message = _NOT_XML.sub("?", f"{result.verdict}: {result.summary}")
                    detail = ElementTree.SubElement(case, tag, message=message)
                    if tag == "failure":
                        detail.text = _NOT_XML.sub("?", counterexample(result))
        with whole_file(path) as file:
            ElementTree.ElementTree(root).write(file, "utf-8", xml_declaration=True)


def _slack(result: Result) -> str:
    return slack_text(result.log2_slack) + (f" on {place(result)}" if result.instance else "")


def slack_text(doublings: float | None) -> str:
    if doublings is None:
        return ""
    return f"×{2**doublings:.4g}" if doublings < 1000 else f"×2^{doublings:.4g}"


def short_margins(margins: Margins) -> str:
    def short(margin: int) -> str:
        return brief(margin).replace(",", "").replace("+", "")

    return ";".join(f"({','.join(map(short, side))})" for side in (margins.rows, margins.cols))


def counterexample(result: Result, smallest: bool = False) -> str:
    link = "; the smallest counterexample is" if smallest else " on"
    lines = [f"{result.id} fails{link} {place(result)}"]
    lines += [f"  {result.summary}"] if result.summary else []
    if result.witness is not None:
        lines.append(f"  witness: {json.dumps(jsonable(result.witness), ensure_ascii=False)}")
    return "\n".join([*lines, f"  repeat: {result.repeat}"])
