"""The config file: its keys, their defaults, and the checks that need no problem built."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    Field,
    JsonValue,
    ValidationInfo,
    field_validator,
    model_validator,
)

from emodm.diffusion.settings import PriorSettings
from emodm.errors import unknown
from emodm.evolution.names import ALGORITHMS, NEEDS_HISTORY
from emodm.pipeline.config_values import (
    Count,
    Device,
    Named,
    OneOrMore,
    Section,
    Several,
    Size,
    SizeName,
    Teacher,
    choice,
    one_of,
)
from emodm.problems.registry import PROBLEMS
from emodm.ranking.settings import RankingSettings
from emodm.samplers.guided.settings import GuidedSettings
from emodm.samplers.paper.settings import NoiseSettings, PaperSettings
from emodm.yaml_file import load_yaml, validate

SAMPLERS: dict[str, type[BaseModel]] = {"guided": GuidedSettings, "paper": PaperSettings}
EXTERNAL = "external"
MAX_SEEDS = 1000
MAX_GRID = 1000


class Problems(Named):
    """One problem, or every combination of several names, sizes and instances."""

    name: OneOrMore[Annotated[str, one_of("problem", PROBLEMS)]] = Field(
        description="Built-in names, `module:factory` or problem files."
    )
    n_var: Count | None = Field(None, description="A size of its own, in place of the dimension.")
    n_obj: Count | None = Field(None, description="Number of objectives.")
    k: Count | None = Field(None, description="WFG's number of position variables.")
    instance: Several[int] = Field((), description="Members of a family or of a simulator.")
    size: Several[SizeName] = Field((), description="Of a simulator, such as `small` or `large`.")
    twin: Annotated[str, choice("twin", "mirrored", "scrambled")] | None = Field(
        None, description="`mirrored` or `scrambled`."
    )
    twin_seed: int = Field(0, ge=0, description="Picks the scramble.")
    options: dict[str, Any] = Field({}, description="Further keyword arguments for a factory.")
    label: str | None = Field(None, description="Its name in tables and figures.")
    seconds: float = Field(
        0, ge=0, le=1e6, description="Time of one evaluation, for time limits on a cluster."
    )


class Prompts(Section):
    """The runs on the training problems that a method learns from."""

    teachers: Several[Teacher] = Field(
        (),
        description="Algorithms, or `guided`. "
        "If empty, `nsga2` for `paper` and the default teacher for the rest.",
    )
    evaluations: Count = Field(20_000, description="Budget of each run. For `guided`, 800.")
    population: Count = Field(
        100, ge=2, description="Population size. For `guided`, the batch, which follows the budget."
    )
    stride: Count = Field(1, description="Store one generation in so many.")
    seeds: Count = Field(1, le=MAX_SEEDS, description="Runs per training problem and teacher.")


class Method(Named):
    name: Annotated[str, one_of("method", [*SAMPLERS, *ALGORITHMS, EXTERNAL])] = Field(
        description="`guided`, `paper`, an algorithm's name, `module:factory` or `external`."
    )
    label: str | None = Field(None, description="Its name in tables and figures.")
    evaluations: Count | None = Field(None, description="A budget in place of the experiment's.")
    batch: Count | None = Field(
        None, description="Designs per batch, for `guided`. If unset, it follows from the budget."
    )
    population: Count | None = Field(
        None, ge=2, description="The same, for a baseline's population."
    )
    model: bool = Field(True, description="If false, `guided` ignores `train` and `history`.")
    variant: Annotated[str, choice("variant", "A", "M", "T")] | None = Field(
        None,
        description="Of `paper`: `A` has no attention, `M` has three teachers, "
        "and `T` trains on the test problems too.",
    )
    settings: GuidedSettings | PaperSettings | None = Field(
        None, description="The sampler's settings."
    )
    options: dict[str, OneOrMore[JsonValue]] = Field(
        {}, description="Keyword arguments for a factory. A list makes one method for each value."
    )
    files: str | None = Field(
        None, description="Of `external`: its fronts, such as `fronts/{problem}_{seed}.csv`."
    )
    prompts: Prompts = Field(Prompts(), description="Keys that override the experiment's.")

    @field_validator("settings", mode="before")
    @classmethod
    def _of_this_sampler(cls, given: object, info: ValidationInfo) -> object:
        if (name := info.data.get("name")) is None:
            return None
        if name not in SAMPLERS:
            raise ValueError(
                "only guided and paper have them; give a factory of your own `options`"
            )
        keys = SAMPLERS[name].model_fields
        if isinstance(given, dict) and (strays := [k for k in given if str(k).lower() not in keys]):
            raise ValueError(unknown(f"setting of {name}", strays[0], keys))
        return SAMPLERS[name].model_validate(given)

    @model_validator(mode="after")
    def _keys_apply(self) -> Self:
        learns = self.name in SAMPLERS or self.name in NEEDS_HISTORY
        applies = {
            "variant": self.name == "paper",
            "model": self.name == "guided",
            "batch": self.name == "guided",
            "population": self.name not in (*SAMPLERS, EXTERNAL),
            "options": ":" in self.name,
            "files": self.name == EXTERNAL,
            "prompts": learns and self.model,
        }
        for key in sorted(self.model_fields_set):
            if not applies.get(key, True):
                raise ValueError(f"`{key}` has no effect on this method; leave it out")
        if self.name == EXTERNAL and not self.files:
            raise ValueError("external needs `files`, such as 'fronts/{problem}_{seed}.csv'")
        if (size := prod(map(len, self.options.values()))) > MAX_GRID:
            raise ValueError(f"options: {size:,} combinations is past the limit of {MAX_GRID:,}")
        return self

    def grid(self) -> Iterator[Self]:
        """A method for each combination of options. Its label names them, or those that vary."""
        named = [key for key, values in self.options.items() if len(values) > 1 or not self.label]
        for values in product(*self.options.values()):
            chosen = dict(zip(self.options, values, strict=True))
            words = ", ".join(f"{key}={chosen[key]}" for key in named)
            label = f"{self.title} ({words})" if words else self.label
            options = {key: (value,) for key, value in chosen.items()}
            yield self.model_copy(update={"options": options, "label": label})

    @property
    def title(self) -> str:
        """The label, or one such as `paper/A` or `nsga2@20000`."""
        variant = f"/{self.variant}" if self.variant else "" if self.model else "/no-model"
        budget = f"@{self.evaluations}" if self.evaluations else ""
        return self.label or f"{self.name}{variant}{budget}"


class Experiment(Section):
    name: str = Field(min_length=1, description="Its name in tables and figures.")
    train: Several[Problems] = Field((), description="The problems that methods may learn from.")
    history: Several[str] = Field(
        (), description="Run stores and studies to learn from too, as paths or patterns."
    )
    test: OneOrMore[Problems] = Field(description="The problems to score them on.")
    dimensions: Several[Size] = Field(
        (), description="Such as `500` or `1000->500`. If empty, each problem has its usual size."
    )
    methods: OneOrMore[Method] = Field(description="What to compare.")
    evaluations: Count | None = Field(
        None, description="Budget of each run. If unset, 800; for `paper`, what T and ξ give."
    )
    prompts: Prompts = Field(Prompts(), description="The runs on the training problems.")

    @field_validator("methods")
    @classmethod
    def _distinct(cls, methods: tuple[Method, ...]) -> tuple[Method, ...]:
        titles = [point.title for method in methods for point in method.grid()]
        _refuse_repeats(titles, "give one a `label`")
        return methods

    def compared(self) -> list[tuple[int, Method]]:
        """Each point of each method's grid, with the method's place in the config."""
        return [(i, point) for i, method in enumerate(self.methods) for point in method.grid()]

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(method.title for _, method in self.compared())


class Training(Section):
    prior: PriorSettings = Field(PriorSettings(), description="The guided sampler's denoiser.")
    noise: NoiseSettings = Field(NoiseSettings(), description="The paper's noise model.")


class Slurm(Section):
    partition: str | None = Field(None, description="Partition for jobs without a GPU.")
    gpu_partition: str | None = Field(None, description="For jobs with one, if it is another.")
    account: str | None = Field(None, description="The account to charge.")


class Config(Section):
    experiments: OneOrMore[Experiment] = Field(description="What to run.")
    seeds: Count = Field(5, le=MAX_SEEDS, description="Test runs per method and problem.")
    scored: Annotated[str, choice("value", "evaluations", "population")] = Field(
        "evaluations",
        description="Where an algorithm's scored points come from: all its `evaluations`, "
        "or its final `population`.",
    )
    training: Training = Field(Training(), description="How models are fitted.")
    ranking: RankingSettings = Field(RankingSettings(), description="How methods are ranked.")
    device: Device = Field("auto", description="For training: `auto`, `cpu` or `cuda`.")
    generate_device: Device = Field("cpu", description="The same, for generation.")
    dask_scheduler: str | None = Field(
        None, description="Address of a dask.distributed scheduler, for the attention stage."
    )
    slurm: Slurm = Field(Slurm(), description="Where cluster jobs are sent.")
    preload: bool = Field(True, description="Fork local jobs from a process with imports done.")

    @field_validator("experiments")
    @classmethod
    def _distinct(cls, experiments: tuple[Experiment, ...]) -> tuple[Experiment, ...]:
        _refuse_repeats([experiment.name for experiment in experiments], "rename one")
        return experiments

    @model_validator(mode="after")
    def _reference_exists(self) -> Self:
        titles = [title for experiment in self.experiments for title in experiment.titles]
        if (reference := self.ranking.reference) not in (None, *titles):
            raise ValueError(f"ranking.reference: {unknown('method', reference, titles)}")
        return self


def load_config(files: Iterable[str | Path], overrides: Mapping[str, Any]) -> tuple[Config, str]:
    """Merge the files, then `--config`. Return the config, and what to call it in messages."""
    names = list(dict.fromkeys(map(str, files)))
    data: dict[str, Any] = {}
    for layer in (*map(load_yaml, names), overrides):
        data = _merged(data, layer)
    source = " + ".join(Path(name).name for name in names) + (" + --config" if overrides else "")
    return validate(Config, data, source), source


def _merged(old: Any, new: Any) -> Any:
    """Key by key, but `weights` as a whole: they are the list of criteria too."""
    if isinstance(old, dict) and isinstance(new, Mapping):
        kept = {key: value for key, value in old.items() if key != "weights"}
        return old | {key: _merged(kept.get(key), value) for key, value in new.items()}
    return new


def _refuse_repeats(names: list[str], advice: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"two are called {name!r}; {advice}")
