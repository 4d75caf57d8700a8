"""The wheel holds the whole package, under one name, and runs beside a user's own modules."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
FOLDERS = ("tablelaw", "enumerate", "verify", "proofs_checks")


def test_a_wheel_runs_beside_a_user_s_verify_py(tmp_path):
    source, site, home = (tmp_path / name for name in ("source", "site", "home"))
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, True, shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    build = "from setuptools import build_meta; build_meta.build_wheel('.')"
    subprocess.run([sys.executable, "-P", "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("*.whl"))) as wheel:
        wheel.extractall(site)
        packed = {name for name in wheel.namelist() if name.endswith(".py")}
    written = {p.relative_to(ROOT).as_posix() for f in FOLDERS for p in (ROOT / f).rglob("*.py")}
    assert packed == {n if n.startswith("tablelaw/") else f"tablelaw/{n}" for n in written}

    home.mkdir()
    (home / "verify.py").write_text("raise SystemExit('the wrong verify')")
    program = (
        "import tablelaw, tablelaw.verify.verifier as report; "
        "print(report.__file__, tablelaw.verify_instance([1, 1], [1, 1])['final'].verdict)"
    )
    environment = os.environ | {"PYTHONPATH": str(site)}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=home, env=environment)
    assert printed.decode().strip() == f"{site / 'tablelaw' / 'verify' / 'verifier.py'} holds"
