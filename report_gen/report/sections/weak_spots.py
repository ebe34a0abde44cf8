"""Does the model fail somewhere that no named group shows?"""

from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.blocks import Block, Item, Part, Section, Text
from report_gen.report.view import View
from report_gen.report.words.language import capitalised
from report_gen.results.ledger import BLANK
from report_gen.results.weak_spots import Condition, Search, Spot

_MOST_NAMED = 8


def weak_spots_part(view: View) -> Part:
    search, w = view.audit.search, view.words
    if search is None:
        return Part()
    if search.reason == "needs-score":
        return Part(limits=[w.say("Hidden weak spots: the search needs scores, not decisions.")])
    if search.reason:
        return Part(limits=[w.say("Hidden weak spots: there are too few {cases} to search.")])
    items = [_item(view, spot) for spot in search.spots]
    blocks: list[Block] = [
        Text(f"{item.evidence} {item.action}", item.title, style="flagged") for item in items
    ]
    blocks.append(Text(_searched(view, search), style="note" if items else "plain"))
    question = w.say("Are there hidden weak spots?")
    method = w.say(
        "Slices of one or two conditions are sought on a random half of the {cases} and tested on "
        "the other. Each is held against what its scores and the named groups lead one to expect, "
        "so a slice that is merely harder to predict is not a fault."
    )
    return Part(
        [Section("weak-spots", question, _heading(view, search).rstrip("."), blocks, bool(items))],
        items,
        limits=[] if items else [w.say("A search found no hidden weak spot, but could miss one.")],
        method=[Text(method, w.say("Hidden weak spots."))],
    )


def spots_in_brief(view: View) -> Text | None:
    search = view.audit.search
    if search is None or search.reason:
        return None
    titles = [_item(view, spot).title for spot in search.spots]
    return Text(" ".join(titles), _heading(view, search))


def _name(view: View, spot: Spot) -> str:
    """`tenure under 6 and contract Month-to-month`."""
    return view.words.listed([_condition(view, condition) for condition in spot.conditions])


def _condition(view: View, condition: Condition) -> str:
    w, column = view.words, view.column(condition.column)
    if condition.equals == BLANK:
        return w.say("{column} blank", column=column)
    if condition.equals is not None:
        return f"{column} {view.label({condition.column: condition.equals})}"
    low, high = (w.score(end or 0, 15) for end in (condition.at_least, condition.under))
    if condition.at_least is None:
        return w.say("{column} under {high}", column=column, high=high)
    if condition.under is None:
        return w.say("{column} {low} or more", column=column, low=low)
    return w.say("{column} from {low} to under {high}", column=column, low=low, high=high)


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
    if search.spots:
        text += " " + w.say("The figures come from that other half.")
    if view.audit.scoring.kind != "probability":
        text += " " + w.say("The scores are not probabilities, so only ranking was checked.")
    if search.could_hide is None or search.could_hide >= 0.3:
        return f"{text} {w.say('With so few {cases}, even a large fault could go unseen.')}"
    unseen = w.say(
        "In a slice with a tenth of the {cases}, a loss of up to about {loss} in 100 pairs in "
        "order could go unseen, and more in a smaller one.",
        loss=view.value("auc", search.could_hide),
    )
    return f"{text} {unseen}"


def _item(view: View, spot: Spot) -> Item:
    w, name, observed = view.words, capitalised(_name(view, spot)), spot.observed
    finding = view.finding(WEAK_SPOT, spot.group)
    assert finding is not None
    figures = {
        "observed": view.figure(observed),
        "range": view.plausibly(observed),
        "promised": view.value(observed.metric, spot.promised),
        "scale": view.out_of(observed.metric),
        "size": w.number(spot.cases),
    }
    if spot.fault == "ranking":
        brief = w.say("weak ranking")
        evidence = w.say(
            "Among these {size} {cases} it puts about {observed} of 100 pairs in the right order, "
            "{range}, where such scores should give {promised}.",
            **figures,
        )
        action = w.say("Rely less on the scores here, and find out what the model misses.")
    else:
        brief = w.say("scores too high") if spot.fault == "too_high" else w.say("scores too low")
        evidence = w.say(
            "Among these {size} {cases} the scores predict {promised} {positives} in {scale}, and "
            "there are about {observed}, {range}.",
            **figures,
        )
        action = w.say("Do not read the scores here as probabilities until they are corrected.")
    # The finding counts the harm in the confirming half only.
    harmed = (finding.cases_harmed or 0) * spot.cases / observed.n
    return Item(
        spot.group,
        name,
        brief,
        f"{name}: {brief}.",
        evidence,
        action,
        harmed,
        "weak-spots",
        [finding],
    )
