"""Does the model fail somewhere that no named group shows?"""

from report_gen.report.blocks import Part, Section, Text
from report_gen.report.view import View
from report_gen.report.words.language import capitalised
from report_gen.results import Finding
from report_gen.results.questions.weak_spots import Search, Spot

_MOST_NAMED = 8


def weak_spots_part(view: View) -> Part:
    search, w = view.audit.search, view.words
    if search is None:
        return Part()
    if search.reason == "needs-score":
        return Part(limits=[w.say("Hidden weak spots: the search needs scores, not only answers.")])
    if search.reason:
        return Part(limits=[w.say("Hidden weak spots: there are too few {cases} to search.")])
    question = w.say("Are there hidden weak spots?")
    method = w.say(
        "A slice has one or two conditions. It is held against what its scores and the named "
        "groups lead one to expect, so one that is merely harder to predict is not a fault."
    )
    heading = _heading(view, search).rstrip(".")
    return Part(
        [Section("weak-spots", question, heading, [], quiet=True)],
        limits=[w.say("A search found no hidden weak spot, but could miss one.")]
        * (not search.spots),
        method=[Text(f"{method} {_searched(view, search)}", w.say("Hidden weak spots."))],
    )


def spots_in_brief(view: View) -> Text | None:
    search = view.audit.search
    if search is None or search.reason:
        return None
    w = view.words
    briefs = {
        "ranking": w.say("weak ranking"),
        "imprecise": w.say("larger errors"),
        "too_high": w.say("scores too high"),
        "too_low": w.say("scores too low"),
    }
    titles = [f"{capitalised(view.spot_name(s))}: {briefs[s.fault]}." for s in search.spots]
    return Text(" ".join(titles), _heading(view, search))


def spot_of(view: View, finding: Finding) -> Spot:
    assert view.audit.search is not None
    return next(spot for spot in view.audit.search.spots if spot.group == finding.group)


def spot_who(view: View, spot: Spot) -> str:
    return view.words.say("{cases} with {conditions}", conditions=view.spot_name(spot))


def spot_size(view: View, finding: Finding) -> str:
    return view.words.say(
        "A search found these {size} {cases}. The figures come from the half that confirmed it.",
        size=view.words.number(spot_of(view, finding).cases),
    )


def _heading(view: View, search: Search) -> str:
    w = view.words
    if not search.spots:
        return w.say("No hidden weak spot was confirmed.")
    return w.say_n(
        "{n} hidden weak spot was confirmed.",
        "{n} hidden weak spots were confirmed.",
        len(search.spots),
    )


def _searched(view: View, search: Search) -> str:
    w = view.words
    text = w.say_n(
        "The search tried {n} slice of {columns} on half of the {cases}.",
        "The search tried {n} slices of {columns} on half of the {cases}.",
        search.slices,
        columns=w.listed([view.column(column) for column in search.columns], _MOST_NAMED),
    )
    text += " " + w.say("A slice is reported only if the other half confirms it.")
    if view.audit.scoring.kind == "score":
        text += " " + w.say("The scores are not probabilities, so only ranking was checked.")
    if search.could_hide is None or search.could_hide >= 0.3:
        return f"{text} {w.say('With so few {cases}, even a large fault could go unseen.')}"
    if view.audit.scoring.task == "multiclass":
        return f"{text} {w.say('A mild fault, or one in a small slice, could go unseen.')}"
    if view.audit.scoring.task == "regression":
        return f"{text} " + w.say(
            "In a slice with a tenth of the {cases}, a bias of up to about {size} could go unseen, "
            "and more in a smaller one.",
            size=view.value("wape", search.could_hide),
        )
    unseen = w.say(
        "In a slice with a tenth of the {cases}, a loss of up to about {loss} in 100 pairs in "
        "order could go unseen, and more in a smaller one.",
        loss=view.value("auc", search.could_hide),
    )
    return f"{text} {unseen}"
