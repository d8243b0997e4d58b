"""After some runs have failed: a report of the others, which says what is missing."""

from pathlib import Path

from emodm.pipeline import jobs
from emodm.pipeline.plan import Plan
from emodm.pipeline.publish import RESULTS
from emodm.pipeline.stages import run_stage
from emodm.text import listed

LISTED_RUNS = 10


def report_the_rest(plan: Plan) -> str:
    """Score, rank and publish the runs that exist, in this process. Say what came of it.

    Snakemake runs no job that lacks an input, so these jobs are not its own. Their hashes differ
    from those of the whole config, so its next run makes and publishes the full results.
    """
    evaluations, rank, report = plan.summaries(lambda path: Path(path).exists())
    if not rank.missing:
        return ""
    missing = f"Missing: {listed(list(dict.fromkeys(map(str, rank.missing))), LISTED_RUNS)}."
    if not evaluations:
        return missing
    steps: list[tuple[str, jobs.Job]] = [("evaluate", job) for job in evaluations]
    for stage, job in [*steps, ("rank", rank), ("report", report), ("publish", report)]:
        if stage == "publish" or not Path(job.path).exists():
            log = RESULTS / "logs" / stage / f"{Path(job.path).stem}.log"
            log.parent.mkdir(parents=True, exist_ok=True)
            if failure := run_stage(stage, job.model_dump_json(), str(log), {}):
                return f"{missing}\nThere is no report of the other runs: {failure}"
    return f"{missing}\nThe report of the other runs is {(RESULTS / 'report.html').resolve()}"
