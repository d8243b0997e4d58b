"""Set a run of the ranking preset beside the ranking paper's outcome.

emodm pipeline --preset ranking --seeds 10
python benchmarks/ranking_study.py [FOLDER]      # the pipeline's results/ folder
"""

import sys
from pathlib import Path

import pandas as pd

RESULTS = Path(__file__).parent / "results"

PAPERS_WINNERS = {
    **dict.fromkeys(("zdt1", "zdt2", "wfg5", "wfg6", "wfg9"), "smpso"),
    **dict.fromkeys(("zdt3", "wfg2", "wfg4", "wfg7", "wfg8", "overall"), "spea2"),
    "zdt6": "moead",
    "wfg1": "spea2 by TOPSIS, nsga2 by VIKOR",
    "wfg3": "omopso",
}


def main(folder: Path) -> None:
    ranking, scores = (pd.read_csv(folder / f"{name}.csv") for name in ("ranking", "scores"))
    scores = scores[scores["experiment"] == "beside-emodm"]
    igd = scores.pivot_table("igd", "problem", "method", sort=False)
    igd.to_csv(RESULTS / "ranking_study_igd.csv", float_format="%.3g")

    def order(experiment: str, rank: str) -> pd.Series:
        rows = ranking[ranking["experiment"] == experiment].sort_values(rank, kind="stable")
        return rows.groupby("problem")["method"].agg(list)

    places = igd.rank(axis=1, method="min")["guided@800"]
    places["overall"] = places.mean()
    by_topsis = order("ranking", "topsis_rank")
    outcome = pd.DataFrame(
        {
            "Paper's first": pd.Series(PAPERS_WINNERS),
            "Ours by TOPSIS": by_topsis.map(" > ".join),
            "Our first by VIKOR": order("ranking", "vikor_paper_rank").map(lambda names: names[0]),
            "Place of `guided` among nine, by IGD": places.map("{:.3g}".format),
        }
    )
    outcome.loc[[*igd.index, "overall"]].to_csv(
        RESULTS / "ranking_study.csv", index_label="problem"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "results"))
