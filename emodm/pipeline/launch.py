"""How a rule's script runs its job.

Importing torch, pymoo and zarr takes longer than many jobs do. So on one machine the workflow
keeps a process that has done the imports, and each job runs in a fresh fork of it. On a cluster
or in a conda environment, the job runs in the script's own process.
"""

import json
import os
import socket
import sys

ADDRESS = "EMODM_PRELOADER"
"""The environment variable that names the preloading process's socket."""

SILENT = "EMODM_SILENT"
"""The environment variable that says that the workflow shows failures itself, from their logs."""


def launch(stage: str, job: str, log: str, **arguments: object) -> None:
    """Run a job, given as JSON, with its output in `log`. Exit with its message if it fails."""
    request = {"stage": stage, "job": job, "log": log, "arguments": arguments}
    if address := os.environ.get(ADDRESS):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(address)
            connection.sendall(json.dumps(request).encode() + b"\n")
            reply = connection.makefile().readline()
        failure = json.loads(reply) if reply else "the job was killed; was it out of memory?"
    else:
        from emodm.pipeline.stages import run_stage

        failure = run_stage(stage, job, log, arguments)
    if failure:
        sys.exit(1 if os.environ.get(SILENT) else f"error in {stage}: {failure} (log: {log})")
