"""The function behind each rule, and how one job of it is run and logged."""

import pkgutil
import random
import resource
import sys
import time
import traceback
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from emodm.errors import EmodmError
from emodm.pipeline import jobs
from emodm.pipeline.logs import FAILED, cause, output_to


@dataclass(frozen=True)
class Stage:
    """`function` is named, not imported, so that a job loads only the libraries it needs."""

    function: str
    job: type[jobs.Job]
    late_imports: tuple[str, ...] = ()

    def preload(self) -> None:
        """Import the function's module, and the slow modules that it imports only once called."""
        for module in (self.function.partition(":")[0], *self.late_imports):
            import_module(module)


STAGES = {
    "prompts": Stage("emodm.pipeline.evolving:record_prompt", jobs.PromptJob, ("scipy.optimize",)),
    "own_runs": Stage("emodm.pipeline.learning:record_own_run", jobs.OwnRunJob),
    "attention": Stage("emodm.pipeline.attending:attend", jobs.AttentionJob, ("distributed",)),
    "train": Stage("emodm.pipeline.learning:fit_model", jobs.TrainJob, ("torch._dynamo",)),
    "generate": Stage("emodm.pipeline.learning:generate", jobs.GenerateJob),
    "baselines": Stage("emodm.pipeline.evolving:run_baseline", jobs.BaselineJob),
    "evaluate": Stage("emodm.pipeline.scoring:evaluate", jobs.EvaluateJob),
    "rank": Stage("emodm.pipeline.ranking:rank", jobs.RankJob),
    "report": Stage("emodm.pipeline.reporting:report", jobs.ReportJob),
    "publish": Stage("emodm.pipeline.publish:publish", jobs.ReportJob),
}


def run_stage(stage: str, job: str, log: str, arguments: dict[str, Any]) -> str | None:
    """Run one job with all its output in `log`. Return why it failed, or None."""
    with output_to(Path(log)):
        try:
            function = pkgutil.resolve_name(STAGES[stage].function)
            started, parsed = time.perf_counter(), STAGES[stage].job.model_validate_json(job)
            _seed_users_code(arguments.get("seed", getattr(parsed, "seed", 0)))
            function(parsed, **arguments)
        except (Exception, SystemExit) as error:
            if not isinstance(error, EmodmError):
                traceback.print_exc()
            print(FAILED + (why := cause(error)))
            return why
        usage = resource.getrusage(resource.RUSAGE_SELF)
        megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        print(f"finished in {time.perf_counter() - started:.2f} s, peak memory {megabytes} MB")
    return None


def _seed_users_code(seed: int) -> None:
    """It may draw from the global generators, and every fork inherits one state of numpy's."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
