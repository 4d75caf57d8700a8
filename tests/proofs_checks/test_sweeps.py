import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from distributed import LocalCluster

from tablelaw import InputError, at_most, check_claims, conjecture, planted_fault
from tablelaw.proofs_checks.registry import PARTS
from tablelaw.testing import assert_claims, claim_cases

ROOT = Path(__file__).parent.parent.parent
SMALL = {"shape": (2, 2), "total": 2}
SMALL_OPTIONS = "--shape 2x2 --total 2"


def test_the_quick_sweep_tests_every_part_and_matches_the_baseline():
    report = check_claims(baseline=ROOT / "baseline.json", jobs=1)
    assert report.status() == 0, report
    held = {result.id for result in report if result.verdict == "holds"}
    assert held == {part.id for part in PARTS} | {"baseline"}
    assert all(result.cases > 0 for result in report if result.verdict == "holds")


def test_workers_shards_and_a_cluster_give_the_same_results():
    claims = ["lemma-2.1", "theorem-4.3"]
    alone = check_claims(claims, **SMALL, jobs=1)
    assert check_claims(claims, **SMALL, jobs=2).to_json() == alone.to_json()
    shards = [r for k in (1, 2, 3) for r in check_claims(claims, **SMALL, jobs=1, shard=(k, 3))]
    assert sorted(r.repeat for r in shards) == sorted(r.repeat for r in alone)
    with LocalCluster(
        n_workers=1, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as cluster:
        clustered = check_claims(claims, **SMALL, scheduler=cluster.scheduler_address)
    assert clustered.to_json() == alone.to_json()


def test_a_baseline_notices_changes_and_lost_coverage(tmp_path):
    path, claim = tmp_path / "baseline.json", "proposition-2.3"

    def compared(**options):
        report = check_claims(claim, **SMALL | options, jobs=1, baseline=path)
        return " ".join(f"{result.verdict}: {result.summary}" for result in report["baseline"])

    check_claims(claim, **SMALL, jobs=1, save_baseline_to=path)
    assert compared().startswith("holds")
    assert compared(shard=(2, 3)).startswith("holds")
    assert "lost coverage" in compared(total=1)
    with planted_fault("defects dropped"):
        assert "was holds, is fails" in compared()
    path.write_text(path.read_text().replace(" 1/7 ", " 1/8 "))
    assert "the value was 1/8, is 1/7" in compared()
    path.write_text('{"format": 1}')
    with pytest.raises(InputError, match="not a baseline"):
        compared()


def test_a_baseline_keeps_its_values_when_the_tuner_changes(tmp_path, monkeypatch):
    instance, path = ("theorem-6.2", [1, 1], [1, 1]), tmp_path / "baseline.json"
    before = check_claims(*instance, save_baseline_to=path)
    monkeypatch.setattr("tablelaw.verify.tuning.trials_for", lambda *_: 999)
    assert check_claims(*instance).parameters != before.parameters
    assert check_claims(*instance, baseline=path)["baseline"][0].verdict == "holds"


def test_a_baseline_of_format_1_still_opens():
    report = check_claims(
        "theorem-4.3", [2, 2], [2, 2], baseline=ROOT / "tests/data/saved/baseline.json"
    )
    assert report["baseline"][0].verdict == "holds"


def test_an_interrupted_sweep_resumes(tmp_path):
    calls = []

    @conjecture
    def counted(instance):
        calls.append(instance.margins)
        if len(calls) == 10:
            raise KeyboardInterrupt
        return True

    with pytest.raises(KeyboardInterrupt):
        check_claims(counted, **SMALL, jobs=1, journal=tmp_path)
    report = check_claims(counted, **SMALL, jobs=1, journal=tmp_path)
    assert len(calls) == len(report.results) + 1
    assert not list(tmp_path.iterdir())


def test_a_killed_worker_loses_nothing_and_is_no_pass():
    @conjecture
    def deadly(instance):
        import os

        if instance.margins.rows == instance.margins.cols == (0, 1):
            os._exit(9)
        return True

    report = check_claims(deadly, shape=(2, 2), total=1, jobs=2)
    assert sorted(result.verdict for result in report) == ["holds"] * 12 + ["undecided"]
    assert report.status() == 3


def test_a_false_conjecture_reports_its_smallest_counterexample(cli, tmp_path):
    run = cli(
        "check --jobs 2 --shape 2x3 --total 3 --claims",
        ROOT / "examples/conjectures.py",
        "--junit",
        tmp_path / "out.xml",
    )
    assert run.exit_code == 1
    assert "smallest counterexample is (0,2);(0,1,1)" in run.stdout
    assert ElementTree.parse(tmp_path / "out.xml").findall(".//failure")


def test_conjectures_cannot_decide_by_floats_or_pass_on_nothing():
    for answer in (lambda _: at_most(0.1, 1), lambda _: 0.5, lambda _: 1 // 0):
        with pytest.raises(InputError):
            check_claims(conjecture(answer), [1, 1], [1, 1])
    assert check_claims(conjecture(lambda _: None), [1, 1], [1, 1]).results[0].verdict == "vacuous"


def test_junit_and_json_list_every_result(cli, tmp_path):
    run = cli(f"check lemma-4.1 {SMALL_OPTIONS} --jobs 1 --json --junit", tmp_path / "out.xml")
    results, suite = json.loads(run.stdout)["results"], ElementTree.parse(tmp_path / "out.xml")
    assert len(suite.findall(".//testcase")) == len(results)
    assert len(suite.findall(".//skipped")) == sum(r["verdict"] == "vacuous" for r in results) > 0


def test_claims_run_as_pytest_cases():
    case = claim_cases("lemma-2.1", **SMALL)[-1].values[0]
    assert_claims(case)
    square = next(
        c.values[0]
        for c in claim_cases("lemma-2.1", **SMALL)
        if c.id.startswith("--rows 1,1 --cols 1,1")
    )
    with planted_fault("repair edges dropped"), pytest.raises(AssertionError, match="not adjacent"):
        assert_claims(square)
