"""The keywords of `audit`, for editors. Written by scripts/keywords.py."""

from typing import Any, TypedDict


class Keywords(TypedDict, total=False):
    outcome: Any
    """What really happened."""
    score: Any
    """The model's probability or score."""
    groups: Any
    """Audit within each value."""
    threshold: Any
    """A score of X or more is a yes; 0.5 for probabilities."""
    prediction: Any
    """The decision as taken; a regression's estimate; a predicted class."""
    positive: Any
    """The outcome that counts as yes."""
    name: Any
    """The report's title, which also names its files."""
    format: Any
    """Some of pdf,html,xlsx,json."""
    language: Any
    """Words and number formats: en, es, es_PE ..."""
    out: Any
    """Where the run folder goes."""
    task: Any
    """binary, multiclass or regression, where the columns leave doubt."""
    top: Any
    """Only so many cases get a yes: 500 or 10%."""
    lower_is_positive: bool
    """A score of X or less is a yes."""
    rank_only: bool
    """The scores are no probabilities, whatever their range."""
    class_scores: Any
    """The probability of one class, matched by name."""
    lower: Any
    """The low end of a regression's own interval."""
    upper: Any
    """The high end of that interval."""
    tolerance: Any
    """An error that is good enough: 50 or 10%."""
    grade: Any
    """Ordered rating grades."""
    protected: Any
    """A group column about who people are."""
    not_protected: Any
    """A column that is not, despite its name."""
    yes_is: Any
    """Whether a yes helps or harms who gets it."""
    bands: Any
    """A numeric group column that holds amounts."""
    no_bands: Any
    """A numeric group column that holds codes."""
    exact_labels: bool
    """Keep spellings of a group apart."""
    search: Any
    """A further column to search for weak spots."""
    ids: Any
    """What identifies a case; repeats count once."""
    cluster: Any
    """Rows that share a value are not independent."""
    count: Any
    """Each row stands for this many cases."""
    weight: Any
    """Sampling weights."""
    joins: Any
    """Brings in its columns, matched by --id."""
    absent: Any
    """The outcome of a case that the joined file lacks."""
    value_per_positive: Any
    """What a positive found is worth."""
    cost_per_yes: Any
    """What acting on a yes costs."""
    currency: Any
    """The ISO code of that money, such as `PEN`."""
    target_recall: Any
    """The aim of per-group cut-offs; by default, today's number of yeses."""
    coverage: Any
    """The promise of the prediction sets."""
    calibration: Any
    """Separate rows for setting the `don't know` bar."""
    model: Any
    """A fitted scikit-learn model, or `baseline`."""
    trust_model: bool
    """Load a pickle or joblib file, which runs its code."""
    model_positive: Any
    """The model's class that means yes, where the outcome spells it otherwise."""
    train: Any
    """The model's training rows."""
    features: Any
    """An input of the model."""
    splits: Any
    """Repeated splits; 0 skips all refitting."""
    challenger: Any
    """A second model's score on the same cases."""
    challenger_threshold: Any
    """The challenger's cut-off; by default, as many yeses as today."""
    challenger_direction: Any
    """Whether the challenger's score runs the same way."""
    date: Any
    """The day of each case."""
    period: Any
    """2026-12, 2026-Q4, 2026, or last-month, last-quarter, last-year."""
    reference: Any
    """The development sample, or the approved run's folder."""
    outcome_lag: Any
    """Outcomes take this long to be known."""
    send: bool
    """Mail the report."""
    send_incomplete: bool
    """With --send: even where the period lacks many days."""
    mail: Any
    """The mail server and the recipients."""
    table: Any
    """The table, where DATA is a database URL."""
    encoding: Any
    """The text encoding, where it is not UTF-8."""
    sheet: Any
    """The workbook's sheet."""
    decimal: Any
    """The decimal mark, where it is ambiguous."""
    date_format: Any
    """How dates are written, where it is ambiguous: %d/%m/%Y."""
    unknown: Any
    """A value that means not known; COL=VALUE for one column."""
    short: bool
    """Only page one and the sections with findings."""
    quiet: bool
    """Print nothing unless something is wrong."""
    organisation: Any
    """Whose report it is."""
    owner: Any
    """Who answers for the model."""
    purpose: Any
    """What the model is used for."""
    model_version: Any
    """Which version was audited."""
    logo: Any
    """A PNG, JPEG or SVG for page one."""
    accent: Any
    """The colour of links and charts."""
    paper: Any
    """`A4` or `Letter`."""
    templates: Any
    """A folder of templates that override ours."""
    nouns: Any
    """Your words for cases, positives and negatives."""
    labels: Any
    """What to call each column."""
    translations: Any
    """Your name, purpose, nouns and labels in other languages."""
    require: Any
    """Approval rules."""
    waive: Any
    """Rules and findings accepted for a time."""
    sizes: Any
    """The smallest gaps that matter."""
