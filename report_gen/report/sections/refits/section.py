"""Which model was audited, and would the results hold after retraining?"""

from report_gen.report.blocks import Part, Text
from report_gen.report.sections.refits.ablation import ablation_section
from report_gen.report.sections.refits.specialists import specialists_headline, specialists_section
from report_gen.report.sections.refits.stability import stability_line, stability_section
from report_gen.report.view import View
from report_gen.report.words.language import plain
from report_gen.results.refits import ModelFacts

_MOST_LISTED = 60


def refits_part(view: View) -> Part:
    facts = view.audit.model
    if facts is None:
        return Part()
    sections = stability_section, ablation_section, specialists_section
    part = Part(
        sections=[section for make in sections if (section := make(view, facts))],
        warnings=_warnings(view, facts),
        lines=_lines(view, facts),
        limits=_limits(view, facts),
        method=[_model(view, facts)],
    )
    if part.sections:
        w = view.words
        text = w.say(
            "Each retraining fits a fresh copy of the model. A column is removed by giving every "
            "{case} the same value. Two models are compared on the same {cases} with DeLong’s "
            "paired test, with Holm’s correction at 5% over the models per group."
        )
        if facts.failures:
            text += " " + w.say("Some fits failed ({errors}).", errors=", ".join(facts.failures))
        part.method.append(Text(text, w.say("Retraining.")))
    return part


def _lines(view: View, facts: ModelFacts) -> list[Text]:
    lines = [stability_line(view, facts)] if facts.splits else []
    if any(specialist.verdict == "own" for specialist in facts.specialists):
        lead = view.words.say("A possible remedy.")
        lines.append(Text(f"{specialists_headline(view, facts.specialists)}.", lead, "specialists"))
    return lines


def _warnings(view: View, facts: ModelFacts) -> list[Text]:
    w, warnings = view.words, []
    if facts.baseline:
        text = w.say(
            "It is a simple trial model, built from {n} other {cases} in your data.",
            n=w.number(facts.training_cases or 0),
        )
        warnings.append(Text(text, w.say("A baseline, not your own model."), style="warning"))
    if facts.leaks:
        worst, *others = facts.leaks
        text = w.say(
            "Alone it puts {n} pairs in 100 in the right order (plausibly {low} to {high}). If it "
            "is filled in after the outcome, the figures will not hold in use.",
            n=w.share(worst.auc or 0),
            low=w.share(worst.low),
            high=w.share(worst.high),
        )
        if others:
            names = w.listed([view.column(leak.feature) for leak in others], 2)
            text += " " + w.say("The same goes for {names}.", names=names)
        lead = w.say(
            "“{column}” all but gives the outcome away.", column=view.column(worst.feature)
        )
        warnings.append(Text(text, lead, style="warning"))
    return warnings


def _limits(view: View, facts: ModelFacts) -> list[str]:
    w = view.words
    uncopied = w.say("The model cannot be retrained from scratch, so this is one split.")
    limits = {
        "not-asked": w.say("No retraining was asked for, so the figures come from one split."),
        "too-many-cases": w.say("There are too many {cases} to retrain on, so this is one split."),
        "cannot-clone": uncopied,
        "frozen": uncopied,
        "fit-failed": w.say("Retraining the model failed, so the figures come from one split."),
        "no-training-clusters": w.say(
            "The training rows lack the column {column}, so the split was not repeated.",
            column=view.column(view.settings.cluster or ""),
        ),
    }
    found = [limits[reason]] if (reason := facts.skipped.get("stability", "")) in limits else []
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
    if facts.baseline:
        sentences = [w.say("A logistic regression, which learns from {names}.", names=features)]
    else:
        sentences = [
            w.say(
                "{estimator}, read with {method} for the class “{label}”. It takes {names}.",
                estimator=plain(facts.estimator),
                method=facts.method,
                label=plain(facts.positive_class)[:40],
                names=features,
            )
        ]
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
