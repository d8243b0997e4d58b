"""Keeping results/ current: its fixed names are copies of the present config's hashed results."""

import filecmp
import shutil
import time
from pathlib import Path

from emodm.files import atomic
from emodm.pipeline.jobs import ReportJob

RESULTS = Path("results")
NOTICE = Path(".snakemake", "outdated")

ABANDONED_SECONDS = 24 * 3600
"""A younger draft may belong to a cluster job that has outlived its pipeline."""


def originals(report: ReportJob) -> dict[Path, Path]:
    """Each fixed name, with the hashed file or folder that it must equal."""
    ranking, pages = Path(report.ranking), Path(report.path)
    homes = dict.fromkeys(["scores.csv", "ranking.csv"], ranking)
    homes |= dict.fromkeys(["tables", "report_figures", "report.html"], pages)
    return {RESULTS / name: home / name for name, home in homes.items()}


def outdated(report: ReportJob) -> list[Path]:
    """The fixed names that are missing or differ. Contents decide, never dates or records."""
    return [name for name, original in originals(report).items() if not _same(name, original)]


def notice_if_outdated(report: ReportJob) -> tuple[str, ...]:
    """One more input for the publish rule, with a new date and content, if that rule is due."""
    if not (names := outdated(report)):
        return ()
    NOTICE.parent.mkdir(exist_ok=True)
    NOTICE.write_text(f"{time.time()}: {' '.join(map(str, names))}\n")
    return (str(NOTICE),)


def withdraw(report: ReportJob) -> None:
    """Remove outdated copies before a run, so that a failed run leaves none that look current."""
    for name in outdated(report):
        if name.is_dir():
            shutil.rmtree(name)
        name.unlink(missing_ok=True)


def publish(report: ReportJob) -> None:
    for name, original in originals(report).items():
        with atomic(name) as draft:
            (shutil.copytree if original.is_dir() else shutil.copyfile)(original, draft)


def remove_abandoned_drafts(results: Path) -> None:
    for pattern in (".*.partial", "*/.*.partial", "*/*/.*.partial"):
        for draft in results.glob(pattern):
            written = max(path.stat().st_mtime for path in [draft, *draft.rglob("*")])
            if time.time() - written > ABANDONED_SECONDS:
                shutil.rmtree(draft)


def _same(copy: Path, original: Path) -> bool:
    if original.is_dir():
        return all(_same(copy / part.name, part) for part in original.iterdir())
    return copy.is_file() and original.is_file() and filecmp.cmp(copy, original, shallow=False)
