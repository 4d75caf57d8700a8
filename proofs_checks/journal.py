"""Finished jobs of a sweep, kept on disk until the whole sweep is done, so that it can resume."""

import hashlib
import pickle
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import tablelaw
from tablelaw.proofs_checks.conjectures import FromFile
from tablelaw.proofs_checks.jobs import Job, Outcome
from tablelaw.proofs_checks.registry import PARTS
from tablelaw.runtime.budget import current_budget
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike, whole_file


class Journal:
    """Its folder is named after the jobs, the budget and the code, so nothing stale is reused."""

    def __init__(self, root: PathLike, jobs: Sequence[Job]) -> None:
        digest = hashlib.sha256(repr(current_budget()).encode())
        for job in jobs:
            digest.update(repr((job.key, job.pinned, [part.id for part in job.parts])).encode())
        for part in {part.id: part for job in jobs for part in job.parts}.values():
            if part not in PARTS:
                # A conjecture that is not in a file has no text to go by, and never resumes.
                text = part.check.source if isinstance(part.check, FromFile) else repr(part.check)
                digest.update(text.encode())
        package = Path(tablelaw.__file__).parent
        for source in sorted([*package.glob("*/*.py"), *package.glob("*/*/*.py")]):
            digest.update(source.read_bytes())
        self.folder = Path(root) / f"sweep-{digest.hexdigest()[:20]}"

    def finished(self) -> dict[int, Outcome]:
        outcomes = {}
        for file in self.folder.glob("[0-9]*.job"):
            with suppress(OSError, EOFError, pickle.UnpicklingError):  # then it runs again
                outcomes[int(file.stem)] = pickle.loads(file.read_bytes())
        return outcomes

    def record(self, number: int, outcome: Outcome) -> None:
        with suppress(OSError, InputError):  # a read-only cache must not stop a check
            self.folder.mkdir(parents=True, exist_ok=True)
            with whole_file(self.folder / f"{number}.job") as file:
                pickle.dump(outcome, file)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
