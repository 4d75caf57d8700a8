"""Finished jobs of a sweep, kept on disk until the whole sweep is done, so that it can resume."""

import hashlib
import pickle
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import tablelaw
from tablelaw.proofs_checks.jobs import Job, Outcome
from tablelaw.proofs_checks.registry import PARTS
from tablelaw.runtime.budget import current_budget
from tablelaw.runtime.errors import TablelawError
from tablelaw.runtime.storage import PathLike, as_path, whole_file
from tablelaw.runtime.user_code import is_library


class Journal:
    """Its folder is named after the jobs, the budget and the code, so nothing stale is reused.

    Each file starts with a checksum. One that is damaged or foreign is ignored, and its job rerun.
    """

    def __init__(self, root: PathLike, jobs: Sequence[Job]) -> None:
        digest = hashlib.sha256(repr(current_budget()).encode())
        for job in jobs:
            digest.update(repr((job.key, job.pinned, [part.id for part in job.parts])).encode())
        # A check that is not in a file has only its address to go by, and never resumes.
        own = {part.check for job in jobs for part in job.parts} - {part.check for part in PARTS}
        variants = (job.choices.variant for job in jobs)
        for text in sorted({*map(repr, own), *map(repr, variants)}):
            digest.update(text.encode())
        for source in _sources():
            with suppress(OSError):
                digest.update(source.read_bytes())
        self.folder, self._jobs = as_path(root) / f"sweep-{digest.hexdigest()[:20]}", len(jobs)

    def _checksum(self, number: int, content: bytes) -> bytes:
        return hashlib.sha256(f"{self.folder.name} {number} ".encode() + content).digest()

    def finished(self) -> dict[int, Outcome]:
        outcomes = {}
        for number in range(self._jobs):
            with suppress(OSError):
                saved = (self.folder / f"{number}.job").read_bytes()
                if saved[:32] == self._checksum(number, saved[32:]):
                    outcomes[number] = pickle.loads(saved[32:])
        return outcomes

    def record(self, number: int, outcome: Outcome) -> None:
        content = pickle.dumps(outcome)
        with suppress(OSError, TablelawError):  # a read-only or full cache must not stop a check
            self.folder.mkdir(parents=True, exist_ok=True)
            with whole_file(self.folder / f"{number}.job") as file:
                file.write(self._checksum(number, content) + content)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _sources() -> list[Path]:
    """Our own code, and every module of the user's that has been imported."""
    package = Path(tablelaw.__file__).parent
    loaded = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    users = {Path(file) for file in loaded if isinstance(file, str) and not is_library(file)}
    return sorted(
        [*package.glob("*/*.py"), *package.glob("*/*/*.py"), *package.glob("*/*/*/*.py"), *users]
    )
