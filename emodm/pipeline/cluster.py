"""What the workflow and its SLURM profile need to know of the cluster that they run on."""

import re
import subprocess
import sys
from functools import cache

USUAL_WAIT, LONGEST_WAIT = 40, 180
"""Seconds between two polls by Snakemake's plugin: at first, and once it has backed off."""


def polling() -> dict[str, object]:
    """The plugin's options. It would poll `sacct` for ever on a cluster that keeps no accounts."""
    shown = _ask("scontrol", "show", "config")
    settings = dict(re.findall(r"^(\w+) *= *(\S+)", shown, re.MULTILINE))
    if settings.get("AccountingStorageType") not in ("accounting_storage/none", "(null)"):
        return {}
    remembered = int(settings.get("MinJobAge", 0))
    if 0 < remembered <= LONGEST_WAIT:
        print(
            f"This cluster has no accounting, and forgets a job {remembered} s after its end. If "
            "the pipeline waits while `squeue` shows none of its jobs, start it again.",
            file=sys.stderr,
        )
    # The plugin goes back to `sacct` unless a job is remembered for three of its first waits.
    first = max(1, min(USUAL_WAIT, remembered // 3)) if remembered else USUAL_WAIT
    return {"slurm-status-command": "squeue", "slurm-init-seconds-before-status-checks": first}


@cache
def lacks_gpus(partition: str | None) -> bool:
    """Whether SLURM lists the partition, or else any, and no GPU there."""
    chosen = ["--partition", partition] if partition else []
    resources = _ask("sinfo", "--noheader", "--format", "%G", *chosen)
    return bool(resources.strip()) and "gpu" not in resources


def _ask(*command: str) -> str:
    """What a command of SLURM's prints. Nothing, where there is no SLURM."""
    try:
        return subprocess.check_output(
            command, stderr=subprocess.DEVNULL, errors="replace", timeout=60
        )
    except (OSError, subprocess.SubprocessError):
        return ""
