"""Time the attention stage on a prompt of the paper's size: python benchmarks/attention.py

That is 2000 generations of 100 designs with 5000 variables. It takes minutes to evolve, and a few
GB in the temporary folder. benchmarks/speed times smaller prompts.
"""

import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import emodm
from emodm.attention.store import compute_attention

RESULTS = Path(__file__).parent / "results" / "attention.csv"
GENERATIONS, VARIABLES = 2000, 5000

Row = dict[str, object]


def evolve(store: Path) -> None:
    problem = emodm.get_problem("lsmop5", n_var=VARIABLES, n_obj=3)
    emodm.evolve(problem, "nsga2", evaluations=100 * GENERATIONS, store=store)


def attend(prompt: Path, output: Path, threads: int) -> Row:
    wall, cpu = time.perf_counter(), time.process_time()
    compute_attention(prompt, output, threads=threads)
    return {
        "seconds": round(time.perf_counter() - wall, 2),
        "cpu_seconds": round(time.process_time() - cpu, 2),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def stages() -> Iterator[Row]:
    """Each task has a new process, so that its peak memory is its own."""
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        prompt, output = Path(folder, "prompt.zarr"), Path(folder, "attention.zarr")
        pool.submit(evolve, prompt).result()
        sizes = [file.stat().st_size for file in prompt.rglob("*") if file.is_file()]
        for threads in (1, 2):
            yield {
                "task": f"compute_attention, threads={threads}",
                "shape": f"{GENERATIONS}x100x{VARIABLES}",
                **pool.submit(attend, prompt, output, threads).result(),
                "prompt_mb": round(sum(sizes) / 1e6, 1),
                "prompt_files": len(sizes),
            }


def main() -> None:
    rows = list(stages())

    import pandas as pd  # not at the top, where it would count in each task's memory

    table = pd.DataFrame(rows)
    table.to_csv(RESULTS, index=False)
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
