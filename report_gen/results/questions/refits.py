"""The audited model, and what refitting it showed. The figures themselves are in `estimates`."""

from typing import Literal

import msgspec

from report_gen.results.figures import At, Group

RefitStep = Literal["stability", "ablation", "specialists"]
Unused = Literal["identifier", "cluster", "date", "constant", "not-in-training"]
AblationEffect = Literal["between", "helps", "hurts", "little", "unclear"]
BetterModel = Literal["own", "shared", "no-gain", "unclear"]


class Leak(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A feature that all but gives the outcome away. `low` and `high` bound the figure it has."""

    feature: str
    auc: float | None = None
    """What it reaches alone. For several classes, the mean of each class against the rest."""
    correlation: float | None = None
    """For an amount: that of the ranks."""
    low: float
    high: float


class Repeat(msgspec.Struct, frozen=True):
    """A finding's gap was large enough to matter in `held` of the `splits` that could test it."""

    code: str
    group: Group
    at: At
    held: int
    splits: int


class Unusual(msgspec.Struct, frozen=True):
    """The audited figure lies well outside those of the repeated splits."""

    group: Group
    metric: str
    better: bool


class Removal(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a group column does for the model; or `reason`, why that is not known."""

    column: str
    effect: AblationEffect | None = None
    reason: str | None = None


class Specialist(msgspec.Struct, frozen=True, omit_defaults=True):
    """Which model is better for a group; or `reason`, why the group has no model of its own."""

    group: Group
    training_cases: int
    verdict: BetterModel | None = None
    reason: str | None = None


class ModelFacts(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    baseline: bool
    estimator: str
    """The class of the model, or of a pipeline's last step."""
    method: str
    """What gave the scores: `predict_proba`, `decision_function` or `predict`."""
    positive_class: str
    """Its own label for a yes. Empty for the other kinds of outcome."""
    classes: tuple[str, ...] = ()
    """Its own label for each of `Ledger.classes`."""
    own_decisions: bool = False
    """A yes is that of its `predict`. `Scoring.threshold` then only describes these cases."""
    fitted_with_weights: bool | None = None
    """Whether the baseline and the refits learnt with the sampling weights, if there are any."""
    features: tuple[str, ...]
    unused: dict[str, Unused] = {}
    """The columns that the baseline left out, and why."""
    leaks: tuple[Leak, ...] = ()

    training_cases: int | None = None
    """None where the training rows are not known."""
    coincidences: int = 0
    """Audited cases that equal a training row, and are too few to show an overlap."""
    shared_clusters: int = 0
    """Clusters with cases on both sides."""
    months_in_training: tuple[str, ...] = ()
    """Earlier months that were kept out of the history, as the model had seen them."""

    reference_in_training: bool = False
    """The reference holds training rows, so its figures flatter the model."""

    splits: int = 0
    """The repeated splits that could be fitted."""
    reproduced: bool = True
    """False where a refit on the training rows does otherwise than the audited model. Removals
    and specialists are then compared with that refit."""
    skipped: dict[RefitStep, str] = {}
    """The parts that were not done, and why."""
    columns_not_in_training: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    """The kinds of exception that fits raised. Their messages may quote rows, so are not kept."""
    repeats: tuple[Repeat, ...] = ()
    unusual: tuple[Unusual, ...] = ()
    removals: tuple[Removal, ...] = ()
    specialists: tuple[Specialist, ...] = ()
