"""From prompts to ranked Pareto sets and a report. docs/pipeline.md describes the stages."""

from emodm.pipeline.session import Session

# A config that the user gives replaces the default experiments.
if not workflow.overwrite_configfiles:

    configfile: f"{workflow.basedir}/config.yaml"


session = Session(workflow)


wildcard_constraints:
    name=r"[\w-]+",
    seed=r"\d+",


rule all:
    input:
        "results/report.html",


include: "rules/prompts.smk"
include: "rules/own_runs.smk"
include: "rules/attention.smk"
include: "rules/train.smk"
include: "rules/generate.smk"
include: "rules/baselines.smk"
include: "rules/evaluate.smk"
include: "rules/rank.smk"
include: "rules/report.smk"
include: "rules/publish.smk"


onstart:
    session.start()


onsuccess:
    session.announce_success()


onerror:
    session.announce_failures()
