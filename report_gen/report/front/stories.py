"""The causes in the order in which they are told, with none of the flagged findings left out."""

from collections.abc import Sequence

from report_gen.declarations import CHECKS
from report_gen.declarations.kinds import Nature
from report_gen.report.blocks import Action, Part, Story, Text
from report_gen.report.view import View
from report_gen.report.words.language import Words
from report_gen.report.words.vocabulary import check_name
from report_gen.results import Finding
from report_gen.results.findings import check_key


def all_stories(view: View, parts: Sequence[Part]) -> list[Story]:
    stories = [story for part in parts for story in part.stories]
    told = {check_key(finding) for story in stories for finding in story.findings}
    told |= {check_key(f) for part in parts if part.trend for f in part.trend.findings}
    untold = {check_key(f): f for f in view.flagged if check_key(f) not in told}
    causes = view.audit.causes
    for cause in causes:
        if own := [untold.pop(key) for key in map(check_key, cause.explains) if key in untold]:
            stories.append(_by_declared_name(view, own, cause.nature, protected=cause.protected))
    stories += [_by_declared_name(view, [f], CHECKS[f.code].nature) for f in untold.values()]
    places = {check_key(key): n for n, cause in enumerate(causes) for key in cause.explains}

    def place(story: Story) -> int:
        return min(
            (places.get(check_key(f), len(causes)) for f in story.findings), default=len(causes)
        )

    return sorted(stories, key=place)


def _by_declared_name(
    view: View, findings: Sequence[Finding], nature: Nature, *, protected: bool = False
) -> Story:
    w = view.words
    sentence = f"{_brief(view, findings, 2)}."
    action = Action("model-team", w.say("find out why."), link="checks")
    return Story(nature, findings, sentence, sentence, "", "checks", None, action, protected)


def _brief(view: View, findings: Sequence[Finding], most: int) -> str:
    w, code = view.words, findings[0].code
    names = dict.fromkeys(view.name(f.group) for f in findings if f.code == code and f.group)
    return ": ".join(filter(None, [check_name(w, code), w.listed(list(names), most)]))


def heading(w: Words, story: Story) -> str:
    """The heading under which it is told."""
    if is_of_challenger(story):
        return w.say("The second model")
    return {
        "fault": w.say("What is wrong"),
        "change": w.say("What changed"),
        "limit": w.say("Where it knows less"),
        "trade-off": w.say("Who bears the mistakes"),
        "unexplained": w.say("Who bears the mistakes"),
    }[story.nature]


def is_of_challenger(story: Story) -> bool:
    """It speaks against the second model, and not against the one audited."""
    return any(CHECKS[finding.code].question == "challenger" for finding in story.findings[:1])


def is_aside(story: Story) -> bool:
    """Beside a fault, it takes one calm line."""
    return story.nature in ("trade-off", "limit") and not story.protected


def as_aside(w: Words, story: Story) -> Text:
    if is_of_challenger(story):
        return Text("", story.lead, story.link)
    is_limit = story.nature == "limit"
    lead = w.say("A limit, not a fault.") if is_limit else w.say("A trade-off, not a fault.")
    return Text(story.lead, lead, story.link)


def the_rest(view: View, stories: Sequence[Story]) -> Text:
    """Those for which page one has no room. A gap on a protected column is always named."""
    w = view.words
    named = [s for s in stories if s.protected and s.findings] or [
        s for s in stories[:1] if s.findings
    ]
    briefs = [_brief(view, story.findings, 1) for story in named]
    if more := len(stories) - len(named):
        briefs.append(w.say_n("{n} more", "{n} more", more))
    link = stories[0].link if len(stories) == 1 else ""
    return Text(f"{'; '.join(briefs)}.", w.say("Also flagged."), link or "checks")


def accepted_until(view: View, story: Story) -> str:
    until = view.waived_until(story.findings)
    return view.words.say("Accepted until {day}.", day=view.words.day(until)) if until else ""


def answers(action: Action, story: Story) -> bool:
    return not {*map(check_key, action.findings)}.isdisjoint(map(check_key, story.findings))


def action_for(story: Story, parts: Sequence[Part]) -> Action | None:
    offered = (action for part in parts for action in part.actions)
    return next((action for action in offered if answers(action, story)), story.action)


def action_text(w: Words, action: Action) -> Text:
    who = {
        "you": w.say("You"),
        "you-with-a-lawyer": w.say("You, with a lawyer"),
        "model-team": w.say("Model team"),
        "data-team": w.say("Data team"),
    }[action.who]
    return Text(action.why, f"{who}: {action.what}", action.link)
