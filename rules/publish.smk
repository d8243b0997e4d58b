rule publish:
    """Copy the current config's results to their fixed names."""
    localrule: True
    input:
        session.unpublished,
    output:
        report("results/report.html", category="Results", labels={"file": "report"}),
        report("results/scores.csv", category="Results", labels={"file": "scores"}),
        report("results/ranking.csv", category="Results", labels={"file": "ranking"}),
        directory("results/tables"),
        directory("results/report_figures"),
    params:
        job=session.plan.report.model_dump_json(),
    log:
        "results/logs/publish.log",
    benchmark:
        "results/benchmarks/publish.tsv"
    threads: 1
    resources:
        mem_mb=500,
    conda:
        session.environment()
    script:
        "../scripts/publish.py"
