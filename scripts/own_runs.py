from emodm.pipeline.launch import launch

launch("own_runs", snakemake.params.job, snakemake.log[0], device=snakemake.params.device)
