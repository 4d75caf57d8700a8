import ast
import copy
import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import tablelaw.recheck
from tablelaw import InputError, Variant, check_claims, planted_fault, verify_instance
from tablelaw.recheck.confirm import Certificate
from tablelaw.recheck.statements import STATEMENTS

HUGE = 10**35
STAGES = ("states", "fibers", "graph", "dense", "chain", "final", "correction")
PARTS = [id for id in STATEMENTS if id not in STAGES]
SHORT = {"U": 2, "L": 1, "T": 40, "J_o": 30, "H": 12, "J_D": 8, "offset_bits": 6, "D": 1}
LONG = SHORT | {"T": 10**12, "H": 10**9}
RUNS = {
    "exact": (None, [1, 3, 3], [3, 4], {"accuracy": 3, "settings": SHORT}),
    "rationals": (None, [1, 1], [1, 1], {"settings": {"T": 3, "J_o": 2}}),
    "enclosed": (None, [1, 3, 3], [3, 4], {"accuracy": 3, "settings": LONG}),
    "one table": (None, [3], [1, 2], {}),
    "paper": (None, [3, 3], [3, 3], {"accuracy": 20, "paper": True}),
    "paper, one free cell": (None, [1, HUGE, HUGE], [HUGE, HUGE + 1], {"paper": True}),
    "paper, two free cells": (None, [HUGE, 2 * HUGE], [HUGE] * 3, {"paper": True}),
    "claims": (PARTS, [1, 3], [2, 2], {"settings": SHORT | {"U": 3}, "effort": 5}),
    "claims, a block": (PARTS, [1, 3, 3], [3, 4], {"settings": SHORT, "effort": 5}),
    "claims, no small cell": (PARTS, [3, 2], [2, 3], {"settings": SHORT, "effort": 5}),
    "claims, a path of states": (PARTS, [3], [1, 2], {"effort": 5}),
    "claims, wide margins": (["lemma-2.2"], [10**5, 10**5], [10**5, 10**5], {}),
    "claims, paper": (PARTS, [1, HUGE, HUGE], [HUGE, HUGE + 1], {"paper": True}),
    "claims, two free cells": (PARTS, [HUGE, 2 * HUGE], [HUGE] * 3, {"paper": True}),
}


def certify(folder, claims, rows, cols, options):
    if claims is None:
        report = verify_instance(rows, cols, **options, certificate=folder)
    else:
        report = check_claims(claims, rows, cols, **options, certificate=folder)
    saved = json.loads((folder / "certificate.json").read_text())
    assert saved["results"] == json.loads(json.dumps(report.to_json()["results"]))
    return saved


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    made = {}

    def of(name):
        if name not in made:
            made[name] = certify(tmp_path_factory.mktemp("proof"), *RUNS[name])
        return copy.deepcopy(made[name])

    return of


def refused(saved):
    return any(line.outcome == "REFUSED" for line in Certificate(saved).replay())


@pytest.mark.parametrize("name", RUNS)
def test_an_honest_run_is_confirmed(certificates, name):
    saved = certificates(name)
    for result, line in zip(saved["results"], Certificate(saved).replay(), strict=True):
        if line.outcome != "confirmed":
            assert line.outcome == "not covered", line
            assert result["possible"] or result["verdict"] == "undecided", line


def test_every_reading_confirms_a_verdict_of_holds(certificates):
    results = [result for name in RUNS for result in certificates(name)["results"]]
    assert {result["id"] for result in results if result["verdict"] == "holds"} == set(STATEMENTS)


def altered_figure(figure):
    """Moved up by a twentieth; an enclosure also cut down to each of its ends."""
    if isinstance(figure, str):
        moved = Fraction(*(int(part, 0) for part in figure.split("/"))) * Fraction(21, 20) or 1
        yield "{}/{}".format(*moved.as_integer_ratio())
    elif figure and figure["high"]["mantissa"] != "0":
        high = figure["high"] | {"mantissa": str(int(figure["high"]["mantissa"]) * 21 // 20 + 1)}
        yield {"low": high, "high": high}
        if figure["low"] != figure["high"]:
            yield {"low": figure["low"], "high": figure["low"]}


def alterations(result):
    if "entry" not in result["id"] and result["id"] != "lemma-2.2":  # that would only withdraw it
        yield {"possible": 10**6}
    yield {"cases": int(result["cases"]) + 7}
    for verdict in {"holds", "fails", "vacuous", "outside", "undecided"} - {result["verdict"]}:
        if result["cases"] or verdict != "undecided":  # that would only withdraw it
            yield {"verdict": verdict}
    for key in ("value", "bound"):
        yield from ({key: figure, "log2_slack": None} for figure in altered_figure(result[key]))
    if result["log2_slack"] is not None:
        yield {"log2_slack": 2 * result["log2_slack"] + 1}
    for name, value in result["parameters"].items():
        yield {"parameters": result["parameters"] | {name: str(int(value) + 1)}}


@pytest.mark.parametrize("name", ["exact", "rationals", "enclosed", "paper", "claims"])
def test_each_altered_result_is_refused(certificates, name):
    saved, tried = certificates(name), 0
    certificate = Certificate(saved)
    for result in list(saved["results"]):
        for change in alterations(result):
            saved["results"] = [result | change]
            (line,) = certificate.replay()
            assert line.outcome == "REFUSED", (result["id"], change)
            tried += 1
    assert tried > 100


@pytest.mark.parametrize(
    "name", ["U", "L", "q_s", "T", "J_o", "B", "A", "q_bin", "H", "J_D", "offset_bits", "D"]
)
def test_a_parameter_altered_everywhere_is_refused(certificates, name):
    saved = certificates("exact")
    for holder in (saved, *saved["results"]):
        holder["parameters"][name] = str(2 * int(holder["parameters"][name]) + 2)
    assert refused(saved)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"accuracy": "3"', '"accuracy": "4"'),
        ('"rows": [1, 3, 3]', '"rows": [1, 2, 4]'),
        ('"paper_values": [', '"paper_values": ["T"'),
        ('"log2_tv": ["-', '"log2_tv": ["-1'),
        *(
            (f"{words}", f"0{words}")
            for words in (" tables;", " states,", " edges,", " transversals")
        ),
        *((words, f"{words}1") for words in ("Z₀ = ", "Λ = ", "f = ", "degree ", "TV ≈")),
    ],
)
def test_altered_headings_and_quoted_figures_are_refused(certificates, old, new):
    text = json.dumps(certificates("exact"), ensure_ascii=False)
    assert old in text
    assert refused(json.loads(text.replace(old, new)))


def altered_witness(thing):
    """Its last number, with one added."""
    if isinstance(thing, list):
        return [*thing[:-1], altered_witness(thing[-1])]
    return str(Fraction(thing) + 1)


@pytest.mark.parametrize("name", ["claims", "paper"])
def test_each_altered_or_missing_witness_is_refused(certificates, name):
    saved = certificates(name)
    honest = saved["witnesses"]
    assert honest
    for key, witness in honest.items():
        assert refused(saved | {"witnesses": {k: w for k, w in honest.items() if k != key}}), key
        for field in witness:
            wrong = witness | {field: altered_witness(witness[field])}
            assert refused(saved | {"witnesses": honest | {key: wrong}}), (key, field)


def test_too_few_levels_do_not_confirm_a_sharp_enclosure(certificates):
    saved = certificates("claims, two free cells")
    (witness,) = saved["witnesses"].values()
    del witness["levels"][1:-1]
    assert refused(saved)


@pytest.mark.parametrize(
    ("fault", "run"),
    [
        ("repair edges dropped", "rationals"),
        ("always accept, in Q", "exact"),
        ("offsets taken as uniform", "exact"),
        ("J_o − 1 throughout (6.8)", "exact"),
        ("P's gap doubled", "paper"),
        ("an enclosure without its trial error", "enclosed"),
        ("max for min in (2.4)", "claims, a block"),
        ("4^(−E) in the layers", "claims, paper"),
    ],
)
def test_a_certificate_made_under_a_fault_is_refused_on_its_figures_alone(tmp_path, fault, run):
    with planted_fault(fault):
        saved = certify(tmp_path, *RUNS[run])
    assert refused(saved)
    del saved["planted_fault"]
    assert refused(saved)


def test_the_folder_replays_on_a_bare_python(cli, tmp_path):
    def replay():
        command = [sys.executable, "-I", "-S", tmp_path / "proof"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    options = "--rows 1,2 --cols 1,2 --certificate"
    run = cli(
        f"check lemma-3.2 lemma-4.2 theorem-4.3 --effort 3 --json {options}", tmp_path / "proof"
    )
    file = tmp_path / "proof" / "certificate.json"
    assert json.loads(run.stdout).items() <= json.loads(file.read_text()).items()
    assert (honest := replay()).returncode == 0
    assert "Confirmed 6 of 8" in honest.stdout
    assert "Not confirmed: lemma-3.2/signature, lemma-3.2/identity." in honest.stdout
    file.write_text(file.read_text().replace('"potential": ["0"', '"potential": ["1"'))
    assert (altered := replay()).returncode == 1
    assert "Cannot confirm lemma-4.2/transport" in altered.stdout
    for broken in ("", "[]", '{"results": [{}]}', '{"results": []}'):
        file.write_text(broken)
        assert (replay().returncode, replay().stderr) == (1, "")
    assert cli(f"verify {options}", tmp_path / "proof").exit_code == replay().returncode == 0


def test_what_is_too_large_is_never_confirmed(tmp_path, caplog):
    saved = certify(tmp_path, None, [HUGE] * 4, [HUGE] * 4, {"accuracy": 5, "paper": True})
    assert {line.outcome for line in Certificate(saved).replay()} == {"too large"}
    assert "will not confirm states" in caplog.text


def test_a_certificate_needs_margins_the_paper_s_rules_and_a_folder_of_its_own(tmp_path):
    (tmp_path / "__main__.py").write_text("mine")
    with pytest.raises(InputError, match="margins"):
        check_claims("lemma-4.1", certificate=tmp_path / "new")
    with pytest.raises(InputError, match="variant"):
        verify_instance([1, 1], [1, 1], variant=Variant, certificate=tmp_path / "new")
    for taken in (tmp_path, tmp_path / "__main__.py"):
        with pytest.raises(InputError, match="cannot write a certificate"):
            verify_instance([1, 1], [1, 1], certificate=taken)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_the_checker_imports_only_the_standard_library():
    imported = set()
    for file in Path(tablelaw.recheck.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    assert "fractions" in imported
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names
