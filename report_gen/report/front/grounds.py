"""The words for each ground of the verdict that is no flagged finding."""

from collections.abc import Callable
from typing import NamedTuple

from report_gen.report.blocks import Action
from report_gen.report.skill import skill
from report_gen.report.view import View
from report_gen.report.words.names import plain, shortened
from report_gen.results.verdict import FEW_CASES, is_near_perfect, telling_spikes


class Wording(NamedTuple):
    label: str
    """The verdict in a few words."""
    headline: str
    action: Action
    second: Action | None = None
    """Where it has another likely cause, the step that checks that."""


def wording(view: View, ground: str) -> Wording | None:
    """None for a ground that a story or the approval rules tell."""
    return _WORDINGS[ground](view) if ground in _WORDINGS else None


def _doubt(view: View, headline: str, what: str, why: str = "", link: str = "") -> Wording:
    return Wording(view.words.say("Data in doubt"), headline, Action("data-team", what, why, link))


def _incomplete(view: View) -> Wording:
    w = view.words
    first, last = map(w.day, view.audit.data.missing_days or ())
    return _doubt(
        view,
        w.say("The period looks incomplete, so its figures may mislead."),
        w.say("export the whole period, and audit again."),
        w.say("There are no {cases} from {first} to {last}.", first=first, last=last),
    )


def _stale(view: View) -> Wording:
    w, history = view.words, view.audit.history
    assert history and history.repeats
    return _doubt(
        view,
        w.say("These may be old {cases}, exported again."),
        w.say("check the export, and audit again."),
        w.say("They give the very same figures as {month}.", month=w.month(history.repeats)),
    )


def _spike(view: View) -> Wording:
    w, spike = view.words, telling_spikes(view.audit)[0]
    value = w.score(spike.value, 17)
    return _doubt(
        view,
        w.say("A code for “not known” may have been read as a number."),
        w.say("check what {value} means, and audit again.", value=value),
        w.say("--unknown leaves such {cases} out."),
        "data",
    )


def _too_good(view: View) -> Wording:
    w = view.words
    copied = _doubt(
        view,
        w.say("The results are too good to be true."),
        w.say("check that the outcome is what really happened."),
        w.say("It may have been copied from the model's answer."),
    )
    if view.knows_training:
        return copied
    what = w.say("check that the model was not trained on these {cases}.")
    if not is_near_perfect(view.audit, view.figures):  # the signs are those of a derived outcome
        return copied._replace(second=Action("model-team", what))
    trained = Action("model-team", what, w.say("That is the commonest cause of such results."))
    return copied._replace(action=trained, second=copied.action)


def _leak(view: View) -> Wording:
    w, model = view.words, view.audit.model
    assert model
    columns = w.listed([f"“{shortened(plain(leak.feature))}”" for leak in model.leaks], 1)
    return _doubt(
        view,
        w.say("The results may be too good to be true."),
        w.say("check what is known before the outcome."),
        w.say("The outcome can all but be read from {columns}.", columns=columns),
        "leaks",
    )


def _unusable(view: View, headline: str, action: Action) -> Wording:
    return Wording(view.words.say("Not fit for use"), headline, action)


def _reversed(view: View) -> Wording:
    w = view.words
    why = w.say("Either may have been read in reverse (--positive, --lower-is-positive).")
    return _unusable(
        view,
        w.say("The model does worse than chance: it points the wrong way."),
        Action("model-team", w.say("check the direction of the score and the outcome."), why),
    )


def _no_skill(view: View) -> Wording:
    w, has_threshold = view.words, view.audit.scoring.task == "binary"
    why = w.say("It needs rebuilding, not another cut-off.") if has_threshold else ""
    return _unusable(
        view,
        w.say("The model does no better than a blind guess."),
        Action("you", w.say("do not base decisions on it."), why),
    )


def _weak(view: View) -> Wording:
    w = view.words
    return _unusable(
        view,
        w.say("The model is only a little better than a blind guess."),
        Action("you", w.say("treat its answers as hints, and never decide on them alone.")),
    )


def _threshold(view: View, headline: str) -> Wording:
    w = view.words
    if view.audit.scoring.threshold is None:
        action = Action("model-team", w.say("find out why it hardly ever changes its answer."))
    else:
        why = w.say("The cut-off may be meant for scores on another scale.")
        action = Action("model-team", w.say("choose a cut-off that divides the {cases}."), why)
    return _unusable(view, headline, action)


def _always_yes(view: View) -> Wording:
    headline = view.words.say("The cut-off is unusable: it says yes to all {cases}, or nearly.")
    return _threshold(view, headline)


def _never_yes(view: View) -> Wording:
    headline = view.words.say("The cut-off is unusable: it says no to all {cases}, or nearly.")
    return _threshold(view, headline)


def _open(view: View, headline: str, action: Action) -> Wording:
    return Wording(view.words.say("Cannot tell yet"), headline, action)


def _no_outcomes(view: View) -> Wording:
    w = view.words
    if view.settings.outcome:
        what = w.say("audit again once outcomes are known.")
    else:
        what = w.say("add outcomes, if you want its accuracy checked too.")
    headline = w.say("Without outcomes, this audit cannot say whether the model is right.")
    return _open(view, headline, Action("data-team", what))


def _few_decide(view: View) -> Wording:
    w = view.words
    return _open(
        view,
        w.say("A few wild values decide its figures, which may mislead."),
        Action("data-team", w.say("check the largest errors for slips, and audit again.")),
    )


def _too_few(view: View) -> Wording:
    w = view.words
    if view.count() < FEW_CASES or skill(view) == "weak":
        headline = w.say("There are too few {cases} to judge the model.")
    else:
        headline = w.say("There is too little evidence that the model beats a blind guess.")
    why = w.say("Audit again when more outcomes are known.")
    return _open(view, headline, Action("you", w.say("do not rely on it yet."), why))


def _one_sided(view: View) -> Wording:
    w = view.words
    return _open(
        view,
        w.say("Outcomes are known for only one of its answers, so it is half tested."),
        Action("model-team", w.say("find outcomes for a sample of the other {cases}.")),
    )


def _not_compared(view: View) -> Wording:
    w = view.words
    if any(len(view.groups(column)) > 1 for column in view.columns):
        what = w.say("audit more {cases}, or broader groups.")
    else:
        what = w.say("audit by a column that has several groups.")
    headline = w.say("The model works overall, but its groups could not be compared.")
    return _open(view, headline, Action("model-team", what))


def _check_dropped(view: View) -> Wording:
    w = view.words
    return _open(
        view,
        w.say("Some checks of the last audit did not run this time."),
        Action("model-team", w.say("restore those checks, or confirm the change."), link="history"),
    )


def _rows_left_out(view: View) -> Wording:
    w = view.words
    return _open(
        view,
        w.say("Too many {cases} could not be audited to trust the result."),
        Action("data-team", w.say("fill in what is missing, and audit again."), link="data"),
    )


_WORDINGS: dict[str, Callable[[View], Wording]] = {
    "incomplete": _incomplete,
    "stale": _stale,
    "spike": _spike,
    "too-good": _too_good,
    "leak": _leak,
    "reversed": _reversed,
    "no-skill": _no_skill,
    "always-yes": _always_yes,
    "never-yes": _never_yes,
    "weak": _weak,
    "no-outcomes": _no_outcomes,
    "few-decide": _few_decide,
    "too-few": _too_few,
    "one-sided": _one_sided,
    "not-compared": _not_compared,
    "check-dropped": _check_dropped,
    "rows-left-out": _rows_left_out,
}
