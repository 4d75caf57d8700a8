"""Results as JUnit XML: a suite for each part."""

import re
from collections import Counter
from xml.etree import ElementTree

from tablelaw.exact.result import Verdict, alterations_text
from tablelaw.proofs_checks.check_view import counterexample
from tablelaw.proofs_checks.ordering import Groups
from tablelaw.runtime.storage import PathLike, whole_file

_TAGS = {
    Verdict.FAILS: "failure",
    Verdict.UNDECIDED: "error",
    Verdict.VACUOUS: "skipped",
    Verdict.OUTSIDE: "skipped",
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def save_junit(groups: Groups, path: PathLike) -> None:
    root = ElementTree.Element("testsuites", name="tablelaw")
    for id, results in groups.items():
        counts = Counter(_TAGS.get(result.verdict) for result in results)
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name=_text(id + alterations_text(results[0].variant, results[0].fault)),
            failures=str(counts["failure"]),
            errors=str(counts["error"]),
            skipped=str(counts["skipped"]),
            tests=str(len(results)),
        )
        for result in results:
            name = _text(result.repeat or result.summary)
            case = ElementTree.SubElement(suite, "testcase", classname=_text(id), name=name)
            if tag := _TAGS.get(result.verdict):
                message = _text(f"{result.verdict}: {result.summary}")
                detail = ElementTree.SubElement(case, tag, message=message)
                if tag == "failure":
                    detail.text = _text(counterexample(result))
    with whole_file(path) as file:
        ElementTree.ElementTree(root).write(file, "utf-8", xml_declaration=True)


def _text(text: str) -> str:
    return _NOT_XML.sub("?", text)
