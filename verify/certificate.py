"""Write a certificate: a run's results, their witnesses, and a copy of the checker."""

import json
import logging
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.numbers import integer_text
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track
from tablelaw.runtime.storage import FORMAT, PathLike, as_path, make_folder, write_text
from tablelaw.verify.choices import Choices

_log = logging.getLogger("tablelaw")
_SAVED = "certificate.json"
_LAUNCHER = '''\
"""Run `python3 THIS_FOLDER` to confirm the certificate in it."""

import sys
from pathlib import Path

from recheck.confirm import replay_folder

sys.exit(replay_folder(Path(__file__).parent))
'''


def certificate_folder(path: PathLike, choices: Choices) -> Path:
    """Raise now, before any work, if this run cannot leave a certificate there."""
    if choices.variant:
        raise InputError("a certificate is of the paper's own rules, so it cannot take a variant")
    folder = as_path(path)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"cannot write a certificate to {path}: it is not a folder")
    taken = [name for name in (_SAVED, "__main__.py", "recheck") if (folder / name).exists()]
    launcher = folder / "__main__.py"
    if taken and not (launcher.is_file() and b"replay_folder" in launcher.read_bytes()):
        raise InputError(
            f"cannot write a certificate to {path}: its {taken[0]} is not from an earlier one; "
            "name a new folder"
        )
    return folder


def write_certificate(
    folder: Path,
    margins: Margins,
    accuracy: int,
    printed: Mapping[str, object],
    known: dict[str, Mapping[str, object]] | None = None,
) -> None:
    """`printed` is the report's JSON. The checker runs once here, and asks for its witnesses."""
    from tablelaw.recheck.confirm import REFUSED, TOO_LARGE, Certificate
    from tablelaw.verify.witness_search import WitnessSearch

    head = {"format": FORMAT, "instance": margins.to_json()}
    saved = json.loads(json.dumps({**head, **printed, "accuracy": integer_text(accuracy)}))
    # A planted fault's mark would stop the checker before it asked for anything.
    unmarked = {key: value for key, value in saved.items() if key != "planted_fault"}
    search = WitnessSearch(known)
    for line in track(Certificate(unmarked, search).replay(), "witnesses", len(saved["results"])):
        if line.outcome in (TOO_LARGE, REFUSED):
            _log.warning(f"the certificate will not confirm {line.id}: {line.detail}")
    make_folder(folder / "recheck")
    write_text(folder / "__main__.py", _LAUNCHER)
    for source in files("tablelaw.recheck").iterdir():
        if source.name.endswith(".py"):
            write_text(folder / "recheck" / source.name, source.read_text("utf-8"))
    write_text(folder / _SAVED, json.dumps({**saved, "witnesses": search.found}) + "\n")
