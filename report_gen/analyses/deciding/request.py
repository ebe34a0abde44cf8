"""What the user asked `decide` for, checked against the run before any row is read."""

from typing import NamedTuple, get_args

from report_gen.errors import SettingsError
from report_gen.results import Audit
from report_gen.results.questions.remedies import Remedy, RemedyKey, best_remedy

_NOT_RECOMMENDED = {
    "not-shown": "it is not shown to help",
    "beaten": "another remedy gains more",
    "widens-gap": "it widens the gap of a protected group",
    "action": "acting on a yes may have changed the outcomes that it was fitted on",
}
_CANNOT_APPLY = {
    "protected": "it would go by a stand-in for a protected group. The model's team must mend it",
    "one-sided": "only one side of the cut-off has outcomes, so it could not be tried",
}


class Choice(NamedTuple):
    """The options of `decide` that choose a rule."""

    per_group: str | None = None
    assured: bool = False
    flagged_only: bool = False
    remedy: str | None = None
    hold_close_calls: bool = False
    challenger: object = None
    """The fitted model that was audited as the challenger, where it is at hand."""

    @property
    def chooses_cutoff(self) -> bool:
        return self.per_group is not None or self.assured or self.flagged_only


def chosen_remedy(audit: Audit, choice: Choice) -> tuple[Remedy | None, list[str]]:
    """The remedy to apply, or None for today's rule, and what to tell the user of that."""
    key = choice.remedy
    if key is None:
        return None, []
    if key not in (*get_args(RemedyKey), "best"):
        raise SettingsError(f"--remedy must be best or one of {', '.join(get_args(RemedyKey))}.")
    if choice.chooses_cutoff:
        raise SettingsError(
            "--remedy sets the rule, so it cannot go with --per-group, --assured or --flagged-only."
        )
    if key == "best":
        remedy = best_remedy(audit.remedies)
    elif not (remedy := next((each for each in audit.remedies if each.key == key), None)):
        keys = ", ".join(dict.fromkeys(("best", *(each.key for each in audit.remedies))))
        raise SettingsError(f"This run has no remedy {key}. Give --remedy one of: {keys}.")
    if remedy is None:
        return None, ["The run recommends no change, so today's rule was kept."]
    if remedy.reason in _CANNOT_APPLY:
        raise SettingsError(f"--remedy {key} cannot be applied: {_CANNOT_APPLY[remedy.reason]}.")
    if remedy.key == "own-model" and key == "best":
        return None, [
            "The run recommends a model of its own for one group, which the model's team must "
            "train first, so today's rule was kept."
        ]
    if remedy.key == "own-model":
        raise SettingsError(
            f"--remedy {key} is a model of its own for one group, and a run keeps no models. "
            "Train that one, and audit its scores."
        )
    why = _NOT_RECOMMENDED.get(remedy.reason or "")
    return remedy, [f"The run does not recommend {key}: {why}."] if why else []
