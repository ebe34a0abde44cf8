"""Every option, with its type, default and help text."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self, get_args

import msgspec
from msgspec import Meta, field

from report_gen.declarations import Task
from report_gen.settings.mail import Mail
from report_gen.settings.rules import Rule, Waiver
from report_gen.settings.toml_table import TomlTable
from report_gen.settings.wording import Nouns, Translation

Format = Literal["pdf", "html", "xlsx", "json"]
FORMATS: tuple[Format, ...] = get_args(Format)
MOST_GROUP_COLUMNS = 30
USUAL_RECALL = 0.8
READING = ("encoding", "sheet", "decimal")
"""How to read a file's cells. Where its dates are read too, `date_format` joins them."""
SIDE_INPUTS = ("calibration", "train", "model", "reference")
BASELINE = "baseline"
"""In place of a model file: the built-in model."""

OptionalText = str | None
Texts = tuple[str, ...]
Proportion = Annotated[float, Meta(gt=0, lt=1)]
Money = Annotated[float, Meta(ge=0, le=1e15)] | None
Top = Annotated[str, Meta(pattern=r"^([1-9][0-9]{0,14}|(?=.*[1-9])[0-9]{1,2}(\.[0-9]+)?%)$")] | None
ToleranceText = Annotated[str, Meta(pattern=r"^([0-9]{1,15}(\.[0-9]+)?|\.[0-9]+)%?$")] | None
_PERIODS = r"^([12]\d{3}(-0[1-9]|-1[0-2]|-Q[1-4])?|last-(month|quarter|year))$"
PeriodText = Annotated[str, Meta(pattern=_PERIODS)] | None


def flag(value: str, text: str, **extra: Any) -> Meta:
    """An option that is a command-line flag too. `value` names what it takes; a switch has none."""
    return Meta(description=text, extra={"value": value, **extra})


def key(text: str, **extra: Any) -> Meta:
    """An option of `audit.toml` and Python alone."""
    return Meta(description=text, extra=extra)


class Sizes(TomlTable, frozen=True):
    """The smallest gaps that matter."""

    auc: Proportion = 0.03
    rate: Proportion = 0.05
    relative: Proportion = 0.25
    stability_index: Proportion = 0.1


class Settings(TomlTable, frozen=True, kw_only=True):
    """In the order of `--help`. An option that `opens` a heading starts a group of them."""

    data: Annotated[
        OptionalText, key("The table to audit, in place of DATA.", path=True, opens="Start here")
    ] = None
    outcome: Annotated[OptionalText, flag("COL", "What really happened.")] = None
    score: Annotated[OptionalText, flag("COL", "The model's probability or score.")] = None
    groups: Annotated[Texts, flag("COL", "Audit within each value.", name="group")] = ()
    threshold: Annotated[
        float | None, flag("X", "A score of X or more is a yes; 0.5 for probabilities.")
    ] = None
    prediction: Annotated[
        OptionalText,
        flag("COL", "The decision as taken; a regression's estimate; a predicted class."),
    ] = None
    positive: Annotated[OptionalText, flag("VALUE", "The outcome that counts as yes.")] = None
    name: Annotated[
        OptionalText, flag("TEXT", "The report's title, which also names its files.")
    ] = None
    format: Annotated[tuple[Format, ...], flag("LIST", "Some of pdf,html,xlsx,json.")] = ("pdf",)
    language: Annotated[str, flag("CODE", "Words and number formats: en, es, es_PE ...")] = "en"
    out: Annotated[str, flag("DIR", "Where the run folder goes.", path=True)] = "output"

    task: Annotated[
        Task | None,
        flag(
            "KIND",
            "binary, multiclass or regression, where the columns leave doubt.",
            opens="What the model gives",
        ),
    ] = None
    top: Annotated[Top, flag("N", "Only so many cases get a yes: 500 or 10%.")] = None
    lower_is_positive: Annotated[bool, flag("", "A score of X or less is a yes.")] = False
    rank_only: Annotated[
        bool, flag("", "The scores are no probabilities, whatever their range.")
    ] = False
    class_scores: Annotated[
        Texts, flag("COL", "The probability of one class, matched by name.", name="class_score")
    ] = ()
    lower: Annotated[OptionalText, flag("COL", "The low end of a regression's own interval.")] = (
        None
    )
    upper: Annotated[OptionalText, flag("COL", "The high end of that interval.")] = None
    tolerance: Annotated[
        ToleranceText, flag("SIZE", "An error that is good enough: 50 or 10%.")
    ] = None
    grade: Annotated[OptionalText, flag("COL", "Ordered rating grades.")] = None

    protected: Annotated[
        Texts, flag("COL", "A group column about who people are.", opens="Groups")
    ] = ()
    not_protected: Annotated[Texts, flag("COL", "A column that is not, despite its name.")] = ()
    yes_is: Annotated[
        Literal["good", "bad"] | None, flag("good|bad", "Whether a yes helps or harms who gets it.")
    ] = None
    bands: Annotated[Texts, flag("COL", "A numeric group column that holds amounts.")] = ()
    no_bands: Annotated[Texts, flag("COL", "A numeric group column that holds codes.")] = ()
    exact_labels: Annotated[bool, flag("", "Keep spellings of a group apart.")] = False
    search: Annotated[Texts, flag("COL", "A further column to search for weak spots.")] = ()

    ids: Annotated[
        Texts,
        flag(
            "COL",
            "What identifies a case; repeats count once.",
            name="id",
            opens="What a row stands for",
        ),
    ] = ()
    cluster: Annotated[
        OptionalText, flag("COL", "Rows that share a value are not independent.")
    ] = None
    count: Annotated[OptionalText, flag("COL", "Each row stands for this many cases.")] = None
    weight: Annotated[OptionalText, flag("COL", "Sampling weights.")] = None
    joins: Annotated[
        Texts, flag("FILE", "Brings in its columns, matched by --id.", name="join", path=True)
    ] = ()
    absent: Annotated[
        OptionalText, flag("VALUE", "The outcome of a case that the joined file lacks.")
    ] = None

    value_per_positive: Annotated[
        Money, flag("X", "What a positive found is worth.", opens="Decisions and money")
    ] = None
    cost_per_yes: Annotated[Money, flag("X", "What acting on a yes costs.")] = None
    currency: Annotated[
        Annotated[str, Meta(pattern="^[A-Z]{3}$")] | None,
        key("The ISO code of that money, such as `PEN`."),
    ] = None
    target_recall: Annotated[
        Annotated[float, Meta(gt=0, le=1)] | None,
        flag("X", "The aim of per-group cut-offs; by default, today's number of yeses."),
    ] = None
    coverage: Annotated[Proportion, flag("X", "The promise of the prediction sets.")] = 0.8
    calibration: Annotated[
        OptionalText, flag("FILE", 'Separate rows for setting the "don\'t know" bar.', path=True)
    ] = None

    model: Annotated[
        OptionalText,
        flag(
            "FILE",
            "A fitted scikit-learn model, or `baseline`.",
            path=True,
            opens="A model in place of scores",
        ),
    ] = None
    trust_model: Annotated[
        bool, flag("", "Load a pickle or joblib file, which runs its code.", never_in_file=True)
    ] = False
    model_positive: Annotated[
        OptionalText,
        flag("CLASS", "The model's class that means yes, where the outcome spells it otherwise."),
    ] = None
    train: Annotated[OptionalText, flag("FILE", "The model's training rows.", path=True)] = None
    features: Annotated[Texts, flag("COL", "An input of the model.", name="feature")] = ()
    splits: Annotated[
        Annotated[int, Meta(ge=0, le=1000)], flag("N", "Repeated splits; 0 skips all refitting.")
    ] = 10

    challenger: Annotated[
        OptionalText,
        flag("COL", "A second model's score on the same cases.", opens="A second model"),
    ] = None
    challenger_threshold: Annotated[
        float | None, flag("X", "The challenger's cut-off; by default, as many yeses as today.")
    ] = None
    challenger_direction: Annotated[
        Literal["same", "opposite"] | None,
        flag("same|opposite", "Whether the challenger's score runs the same way."),
    ] = None

    date: Annotated[
        OptionalText, flag("COL", "The day of each case.", opens="Over time, and by mail")
    ] = None
    period: Annotated[
        PeriodText,
        flag("PERIOD", "2026-12, 2026-Q4, 2026, or last-month, last-quarter, last-year."),
    ] = None
    reference: Annotated[
        OptionalText,
        flag("FILE", "The development sample, or the approved run's folder.", path=True),
    ] = None
    outcome_lag: Annotated[
        Annotated[int, Meta(ge=0, le=36500)], flag("DAYS", "Outcomes take this long to be known.")
    ] = 0
    send: Annotated[bool, flag("", "Mail the report.", never_in_file=True)] = False
    send_incomplete: Annotated[
        bool, flag("", "With --send: even where the period lacks many days.", never_in_file=True)
    ] = False
    mail: Annotated[Mail | None, key("The mail server and the recipients.")] = None

    table: Annotated[
        OptionalText,
        flag("NAME", "The table, where DATA is a database URL.", opens="Reading the table"),
    ] = None
    encoding: Annotated[OptionalText, flag("NAME", "The text encoding, where it is not UTF-8.")] = (
        None
    )
    sheet: Annotated[OptionalText, flag("NAME", "The workbook's sheet.")] = None
    decimal: Annotated[
        Literal[".", ","] | None, flag("MARK", "The decimal mark, where it is ambiguous.")
    ] = None
    date_format: Annotated[
        OptionalText, flag("FORMAT", "How dates are written, where it is ambiguous: %d/%m/%Y.")
    ] = None
    unknown: Annotated[
        Texts, flag("VALUE", "A value that means not known; COL=VALUE for one column.")
    ] = ()

    short: Annotated[
        bool, flag("", "Only page one and the sections with findings.", opens="The report")
    ] = False
    quiet: Annotated[bool, flag("", "Print nothing unless something is wrong.")] = False
    organisation: Annotated[OptionalText, key("Whose report it is.")] = None
    owner: Annotated[OptionalText, key("Who answers for the model.")] = None
    purpose: Annotated[OptionalText, key("What the model is used for.")] = None
    model_version: Annotated[OptionalText, key("Which version was audited.")] = None
    logo: Annotated[OptionalText, key("A PNG, JPEG or SVG for page one.", path=True)] = None
    accent: Annotated[
        Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")], key("The colour of links and charts.")
    ] = "#1f5fa8"
    paper: Annotated[Literal["A4", "Letter"], key("`A4` or `Letter`.")] = "A4"
    templates: Annotated[
        OptionalText, key("A folder of templates that override ours.", path=True)
    ] = None
    nouns: Annotated[Nouns, key("Your words for cases, positives and negatives.")] = Nouns()
    labels: Annotated[dict[str, str], key("What to call each column.")] = field(
        default_factory=dict
    )
    translations: Annotated[
        dict[str, Translation], key("Your name, purpose, nouns and labels in other languages.")
    ] = field(default_factory=dict)

    require: Annotated[tuple[Rule, ...], key("Approval rules.", opens="Approval")] = ()
    waive: Annotated[tuple[Waiver, ...], key("Rules and findings accepted for a time.")] = ()
    sizes: Annotated[Sizes, key("The smallest gaps that matter.")] = Sizes()

    @property
    def recall_aim(self) -> float:
        """The recall that the table of cut-offs is worked out for, whether or not one was set."""
        return self.target_recall or USUAL_RECALL

    def for_record(self) -> Self:
        """What `audit.json` may hold: no folders, addresses or secrets, nothing about delivery."""
        files = {
            name: "database" if "://" in path else PurePath(path).name
            for name in SIDE_INPUTS
            if (path := getattr(self, name))
        }
        joins = tuple(PurePath(path).name for path in self.joins)
        blank = Settings()
        private = ("data", "out", "quiet", "send", "mail", "logo", "templates", "trust_model")
        dropped = {name: getattr(blank, name) for name in (*private, "format", "send_incomplete")}
        return msgspec.structs.replace(self, joins=joins, **files, **dropped)

    def for_new_rows(self) -> Self:
        """Another file may be saved another way, so how this one was read does not carry over."""
        return msgspec.structs.replace(self, table=None, **dict.fromkeys(READING))


class Option(msgspec.Struct, frozen=True):
    """One field of `Settings`, as the command line and the docs need it."""

    key: str
    help: str
    default: Any
    heading: str
    value: str | None = None
    name: str | None = None
    path: bool = False
    never_in_file: bool = False

    @property
    def flag(self) -> str | None:
        return None if self.value is None else "--" + (self.name or self.key).replace("_", "-")


def _options() -> Iterator[Option]:
    heading, defaults = "", Settings()
    for info in msgspec.structs.fields(Settings):
        meta = get_args(info.type)[-1]
        extra = dict(meta.extra)
        heading = extra.pop("opens", heading)
        yield Option(info.name, meta.description, getattr(defaults, info.name), heading, **extra)


OPTIONS = {option.key: option for option in _options()}
