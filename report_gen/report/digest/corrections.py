"""What a digest says that the one mailed before it did not."""

from report_gen.report.words.language import Words
from report_gen.results.digest import Digest, ModelRow


def changes(w: Words, earlier: Digest, digest: Digest) -> list[str]:
    """A line for each kind of change, worst first, which names its models."""
    if Words(earlier.settings).language != w.language:  # every row would seem to have changed
        return []
    left = [row for row in earlier.models if row not in digest.models]
    titles: dict[str, list[str]] = {}
    for row in (row for row in digest.models if row not in earlier.models):
        before = next((each for each in left if each.name == row.name), None)
        if before:
            left.remove(before)
        if change := _change(w, before, row):
            titles.setdefault(change, []).append(row.title)
    if left:
        titles[w.say("no longer in the digest.")] = [row.title for row in left]
    lines = [f"{w.listed(names)}: {change}" for change, names in titles.items()]
    return lines or [w.say("No model's verdict has changed.")]


def _change(w: Words, before: ModelRow | None, row: ModelRow) -> str:
    """Empty where the reader would see no difference."""
    if before is None:
        change = w.say("added, with “{now}”.", now=row.label)
    elif before.failure and not row.failure:
        change = w.say("now audited, with “{now}”.", now=row.label)
    elif before.label != row.label:
        change = w.say("was “{before}”, and is now “{now}”.", before=before.label, now=row.label)
    elif before.headline != row.headline:
        change = f"{w.say('still “{now}”.', now=row.label)} {row.headline}"
    elif before.run != row.run or before.rules != row.rules:
        change = w.say("audited again, and still “{now}”.", now=row.label)
    else:
        return ""
    is_news = row.rules != (before.rules if before else "")
    return f"{change} {row.rules}".strip() if is_news else change
