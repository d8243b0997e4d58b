rule own_runs:
    """Record every evaluation of the guided sampler on one training problem."""
    input:
        session.inputs,
    output:
        directory("results/own_runs/{name}.zarr"),
    params:
        job=session.job_json,
        device=session.config.generate_device,
    log:
        "results/logs/own_runs/{name}.log",
    benchmark:
        "results/benchmarks/own_runs/{name}.tsv"
    threads: 1
    resources:
        **session.resources(session.config.generate_device),
    group:
        session.group("own_runs", session.config.generate_device)
    conda:
        session.environment(session.config.generate_device)
    script:
        "../scripts/own_runs.py"
