rule generate:
    """Run the guided or the paper's sampler on one test problem, with one seed."""
    input:
        session.inputs,
    output:
        directory("results/generated/{name}/seed-{seed}.zarr"),
    params:
        job=session.job_json,
        device=session.config.generate_device,
    log:
        "results/logs/generate/{name}/seed-{seed}.log",
    benchmark:
        "results/benchmarks/generate/{name}/seed-{seed}.tsv"
    threads: 1
    resources:
        **session.resources(session.config.generate_device),
    group:
        session.group("{name}", session.config.generate_device)
    conda:
        session.environment(session.config.generate_device)
    script:
        "../scripts/generate.py"
