"""Which model was audited, and would the results hold after retraining?"""

from report_gen.report.blocks import Part, Section, Text
from report_gen.report.sections.refits.ablation import ablation_section
from report_gen.report.sections.refits.specialists import specialists_headline, specialists_section
from report_gen.report.sections.refits.stability import stability_lines, stability_section
from report_gen.report.sections.refits.yardstick import achieves, yardstick
from report_gen.report.view import View
from report_gen.report.words.language import plain
from report_gen.results.questions.refits import Leak, ModelFacts

_MOST_LISTED = 60
_MOST_LEAKS = 5


def refits_part(view: View) -> Part:
    facts = view.audit.model
    if facts is None:
        return Part()
    sections = stability_section, ablation_section, specialists_section
    part = Part(
        sections=_leaks(view, facts) + [s for make in sections if (s := make(view, facts))],
        warnings=_warnings(view, facts),
        lines=_lines(view, facts),
        key_limits=_key_limits(view, facts),
        limits=_limits(view, facts),
        method=[_model(view, facts)],
    )
    if facts.splits or facts.removals or facts.specialists:
        w = view.words
        text = w.say(
            "Each retraining fits a fresh copy of the model. A column is removed by giving every "
            "{case} the same value. Two models are compared on the same {cases} with {test}, and "
            "Holm’s correction at 5% over the models per group.",
            test=yardstick(view).test,
        )
        if facts.failures:
            text += " " + w.say("Some fits failed ({errors}).", errors=", ".join(facts.failures))
        part.method.append(Text(text, w.say("Retraining.")))
    return part


def _lines(view: View, facts: ModelFacts) -> list[Text]:
    lines = stability_lines(view, facts)
    is_priced = any(remedy.key == "own-model" for remedy in view.audit.remedies)
    if not is_priced and any(specialist.verdict == "own" for specialist in facts.specialists):
        lead = view.words.say("A possible remedy.")
        lines.append(Text(f"{specialists_headline(view, facts.specialists)}.", lead, "specialists"))
    return lines


def _warnings(view: View, facts: ModelFacts) -> list[Text]:
    if not facts.baseline:
        return []
    w = view.words
    text = w.say("It stands in for a real one.")
    return [Text(text, w.say("This is a trial model."), style="warning")]


def _leak(view: View, leak: Leak) -> str:
    w, column = view.words, view.column(leak.feature)
    if leak.auc is None:
        value, low, high = (w.number(x or 0, 3) for x in (leak.correlation, leak.low, leak.high))
        does = w.say("follows the outcome with a correlation of {figure}", figure=value)
    else:
        low, high = w.share(leak.low), w.share(leak.high)
        does = achieves(view, "auc", w.share(leak.auc))
    span = w.likely(low, high)
    return w.say("“{column}” alone {does} ({range}).", column=column, does=does, range=span)


def _leaks(view: View, facts: ModelFacts) -> list[Section]:
    if not facts.leaks:
        return []
    w = view.words
    advice = w.say(
        "If such a column is filled in after the outcome, the figures will not hold in use."
    )
    text = " ".join([*(_leak(view, leak) for leak in facts.leaks[:_MOST_LEAKS]), advice])
    heading = w.say(
        "“{column}” all but gives the outcome away", column=view.column(facts.leaks[0].feature)
    )
    return [
        Section("leaks", w.say("Does the model peek at the outcome?"), heading, [Text(text)], True)
    ]


def _key_limits(view: View, facts: ModelFacts) -> list[str]:
    text = view.words.say("The model learnt from the reference’s {cases}, which flatters it there.")
    return [text] if facts.reference_in_training else []


def _limits(view: View, facts: ModelFacts) -> list[str]:
    w = view.words
    uncopied = w.say("The model cannot be retrained from scratch, so this is one split.")
    limits = {
        "not-asked": w.say("No retraining was asked for, so the figures come from one split."),
        "too-many-cases": w.say("There are too many {cases} to retrain on, so this is one split."),
        "cannot-clone": uncopied,
        "frozen": uncopied,
        "native-model": uncopied,
        "one-class-of-several": uncopied,
        "no-training-weights": w.say(
            "The training rows lack the column {column}, so the split was not repeated.",
            column=view.column(view.settings.weight or ""),
        ),
        "fit-failed": w.say("Retraining the model failed, so the figures come from one split."),
        "no-training-clusters": w.say(
            "The training rows lack the column {column}, so the split was not repeated.",
            column=view.column(view.settings.cluster or ""),
        ),
    }
    found = [limits[reason]] if (reason := facts.skipped.get("stability", "")) in limits else []
    was_fitted = facts.baseline or facts.splits or facts.removals or facts.specialists
    if facts.fitted_with_weights is False and was_fitted:
        found.append(
            w.say("The models trained here learnt without the weights; their figures are weighted.")
        )
    if not facts.reproduced:
        found.append(
            w.say("Retraining on the rows given yields another model, which the comparisons use.")
        )
    if facts.shared_clusters:
        found.append(
            w.say(
                "{n} of the {total} values of {column} were in training: new ones may do worse.",
                n=w.number(facts.shared_clusters),
                total=w.number(view.audit.clusters or 0),
                column=view.column(view.settings.cluster or ""),
            )
        )
    return found


def _model(view: View, facts: ModelFacts) -> Text:
    w = view.words
    features = w.listed([view.column(name) for name in facts.features], _MOST_LISTED)
    sentences = [_kind(view, facts, features)]
    if facts.own_decisions and not facts.baseline:
        sentences.append(w.say("Its decisions are those of its own predict method."))
    if facts.classes and not facts.baseline and facts.classes != view.audit.data.classes:
        pairs = zip(facts.classes, view.audit.data.classes, strict=True)
        names = [f"{plain(own)[:40]} = {plain(label)[:40]}" for own, label in pairs]
        sentences.append(
            w.say("Its classes were read as {names}.", names=w.listed(names, _MOST_LISTED))
        )
    if facts.fitted_with_weights is False:
        sentences.append(
            w.say("No fit uses the weights: the model takes none, or the training rows have none.")
        )
    reasons = {
        "identifier": w.say("an identifier"),
        "cluster": w.say("an identifier"),
        "date": w.say("a date"),
        "constant": w.say("always the same"),
        "not-in-training": w.say("not in the training rows"),
    }
    if unused := [f"{view.column(name)} ({reasons[why]})" for name, why in facts.unused.items()]:
        sentences.append(w.say("Left out: {names}.", names=w.listed(unused, _MOST_LISTED)))
    if facts.coincidences:
        sentences.append(
            w.say_n(
                "{n} audited {case} equals a training row, which chance could explain.",
                "{n} audited {cases} equal a training row, which chance could explain.",
                facts.coincidences,
            )
        )
    if months := [w.month(month) for month in facts.months_in_training]:
        text = w.say(
            "Not in the history, as it trained on them: {months}.", months=w.listed(months)
        )
        sentences.append(text)
    if columns := [view.column(name) for name in facts.columns_not_in_training]:
        text = w.say(
            "The training rows lack {names}, so those groups were not followed across retrainings.",
            names=w.listed(columns),
        )
        sentences.append(text)
    return Text(" ".join(sentences), w.say("The model."))


def _kind(view: View, facts: ModelFacts, features: str) -> str:
    w = view.words
    if facts.baseline and view.audit.scoring.task == "regression":
        return w.say("The trial model is a linear regression on {names}.", names=features)
    if facts.baseline:
        return w.say("The trial model is a logistic regression on {names}.", names=features)
    estimator, method = plain(facts.estimator), facts.method
    if not facts.positive_class:
        return w.say(
            "{estimator}, read with {method}. It takes {names}.",
            estimator=estimator,
            method=method,
            names=features,
        )
    return w.say(
        "{estimator}, read with {method} for the class “{label}”. It takes {names}.",
        estimator=estimator,
        method=method,
        label=plain(facts.positive_class)[:40],
        names=features,
    )
