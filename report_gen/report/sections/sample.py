"""The rows behind the audit: what could make them misleading, and the account of every one."""

from collections import Counter

from report_gen.report.blocks import Block, Cell, Part, Table, Text
from report_gen.report.view import FEW_CASES, View
from report_gen.report.words.language import plain
from report_gen.results.ledger import RARE, Join

MANY_LEFT_OUT = 0.05
_MOST_MERGES = 100
_MOST_SPIKES = 2
_MOST_UNUSED = 0.5


def sample_part(view: View) -> Part:
    w, data, warnings = view.words, view.audit.data, []
    if view.count() < FEW_CASES:
        text = w.say(
            "With {n}, a single {case} moves the figures. Read the ranges.", n=view.count()
        )
        warnings.append(Text(text, w.say("Fewer than {n} {cases}.", n=FEW_CASES), style="warning"))
    elif view.audit.clusters is not None and view.audit.clusters < 20:
        text = w.say(
            "The {cases} come from only {n} values of {column}, so even the ranges are rough.",
            n=view.audit.clusters,
            column=view.column(view.settings.cluster or ""),
        )
        warnings.append(Text(text, w.say("Little independent evidence."), style="warning"))
    if text := _left_out(view):
        warnings.append(Text(text, w.say("Rows were left out."), "data", "warning"))
    for spike in data.spikes[:_MOST_SPIKES]:
        text = w.say(
            "{column} is {value} for {n} {cases}, far from the rest. It may mean “not known”.",
            column=_column(view, spike.column),
            value=w.score(spike.value, 17),
            n=w.number(spike.cases),
        )
        warnings.append(Text(text, w.say("A value looks like a code."), "data", "warning"))
    return Part(warnings=[*warnings, *_unmatched(view)])


def _unmatched(view: View) -> list[Text]:
    """Cases without an outcome are told as left out. Those without a group are told here."""
    w, warnings = view.words, []
    cases = view.count() + sum(e.cases for e in view.audit.data.left_out if not e.group)
    for join in view.audit.data.joins:
        share = sum(entry.cases for entry in join.unmatched if not entry.group) / max(cases, 1)
        if share >= MANY_LEFT_OUT and view.settings.outcome not in join.columns:
            text = w.say(
                "{n} in 100 are not in {file}, so its columns are blank for them.",
                n=w.share(min(share, 1)),
                file=_file(view, join),
            )
            warnings.append(Text(text, w.say("Some {cases} found no match."), "data", "warning"))
        if join.absent is not None and join.rows_unused > _MOST_UNUSED * join.rows_read:
            text = w.say(
                "{n} in 100 rows of {file} match no {case}. Any {case} that they were meant for "
                "counts as “{value}”.",
                n=w.share(join.rows_unused / join.rows_read),
                file=_file(view, join),
                value=plain(join.absent),
            )
            warnings.append(Text(text, w.say("Some outcomes found no match."), "data", "warning"))
    return warnings


def _column(view: View, name: str) -> str:
    """The column itself, where `View.column` would speak of its bands."""
    return plain(view.words.labels.get(name, name))


def _file(view: View, join: Join) -> str:
    return plain(join.source) or view.words.say("the joined table")


def _left_out(view: View) -> str:
    w = view.words
    lost: Counter[tuple[tuple[str, str], ...]] = Counter()
    for entry in view.audit.data.left_out:
        # Where only one decision can have an outcome, page one says that instead.
        if not (view.audit.data.outcomes_only_for and entry.reason.endswith("-outcome")):
            lost[tuple(entry.group.items())] += entry.cases
    total = lost.pop((), 0)
    share, sentences = total / max(total + view.count(), 1), []
    if share >= MANY_LEFT_OUT:
        sentences.append(w.say("{n} in 100 could not be audited.", n=w.share(share)))
    analysis = "performance" if view.audit.data.has_outcomes else "selection"
    for key, cases in (+lost).most_common():
        audited = view.figures.estimate("cases", dict(key), analysis)
        own = cases / (cases + (audited.n if audited else 0))
        elsewhere = (total - cases) / max(total + view.count() - cases / (own or 1), 1)
        if cases >= 10 and own >= MANY_LEFT_OUT and own > max(3 * elsewhere, share):
            sentences.append(
                w.say(
                    "{name} loses {own} in 100, against {others} elsewhere.",
                    name=view.full_name(dict(key)),
                    own=w.share(own),
                    others=w.share(elsewhere),
                )
            )
            break
    if not sentences:
        return ""
    return " ".join([*sentences, w.say("If they differ from the rest, the figures are off.")])


def row_account(view: View) -> list[Block]:
    """Empty where every row was audited just as it was read."""
    w, data = view.words, view.audit.data
    lines = [
        (w.say("Rows read"), data.rows_read),
        (w.say("Repeats, counted once"), data.rows_repeated),
        (w.say("Outside the period"), data.rows_outside_period),
        *((left_out_name(view, e.reason), e.rows) for e in data.left_out if not e.group),
        (w.say("Used to train the trial model"), data.rows_trained_on),
        (w.say("Rows audited"), data.rows_audited),
    ]
    rows = [[Cell(name), Cell(w.number(count))] for name, count in lines if count]
    blocks: list[Block] = [Table([], rows, (80,))] if data.rows_read != data.rows_audited else []
    per_group: Counter[str] = Counter()
    for entry in data.left_out:
        per_group[view.full_name(entry.group)] += entry.rows if entry.group else 0
    if names := [f"{name}: {w.number(rows)}" for name, rows in (+per_group).most_common()]:
        blocks.append(Text(f"{w.listed(names, 10)}.", w.say("Left out, by group.")))
    for join in data.joins:
        blocks.append(_join(view, join))
    return blocks + _readings(view) + _merges(view)


def _join(view: View, join: Join) -> Text:
    w = view.words
    columns = w.listed([_column(view, name) for name in join.columns], 8)
    said = [
        w.say("It has {n} rows, and gave: {columns}.", n=w.number(join.rows_read), columns=columns)
    ]
    missing = sum(entry.rows for entry in join.unmatched if not entry.group)
    if not missing:
        said.append(w.say("Every row of the audited table found its match."))
    elif join.absent is None:
        said.append(w.say("Rows of the audited table without a match: {n}.", n=w.number(missing)))
    else:
        said.append(
            w.say(
                "Rows of the audited table without a match, whose outcome was taken to be "
                "“{value}”: {n}.",
                value=plain(join.absent),
                n=w.number(missing),
            )
        )
    by_size = sorted((entry for entry in join.unmatched if entry.group), key=lambda e: -e.rows)
    if names := [f"{view.full_name(entry.group)}: {w.number(entry.rows)}" for entry in by_size]:
        said.append(w.say("By group: {groups}.", groups=w.listed(names, 10)))
    if join.rows_unused:
        said.append(w.say("Its rows that match no {case}: {n}.", n=w.number(join.rows_unused)))
    if join.rows_repeated:
        said.append(w.say("Its repeated rows, counted once: {n}.", n=w.number(join.rows_repeated)))
    return Text(" ".join(said), w.say("Joined: {file}.", file=_file(view, join)))


def _readings(view: View) -> list[Block]:
    """How the columns were read, where another reading was possible."""
    w, data = view.words, view.audit.data
    blocks: list[Block] = []
    pooled = [view.column(each.column) for each in data.groups if RARE in each.labels]
    if pooled := pooled + [_column(view, view.settings.outcome or "")] * (RARE in data.classes):
        text = w.say(
            "The rare values of these columns could be names or remarks, so they are not shown, "
            "and count as one group: {columns}.",
            columns=w.listed(pooled, 10),
        )
        blocks.append(Text(text, w.say("Rare values.")))
    for spike in data.spikes:
        text = w.say(
            "{column} is {value} for {n} {cases}, and was read as that number. "
            "If it means “not known”, give --unknown {option}.",
            column=_column(view, spike.column),
            value=w.score(spike.value, 17),
            n=w.number(spike.cases),
            option=f"{plain(spike.column)}={spike.value:.15g}",
        )
        blocks.append(Text(text, w.say("A value looks like a code.")))
    return blocks


def _merges(view: View) -> list[Block]:
    w, merges = view.words, view.audit.data.merges
    said = [
        f"{view.full_name({merge.column: merge.label})}: "
        f"{w.listed([f'“{_visible(spelling)}”' for spelling in merge.spellings], 8)}."
        for merge in merges[:_MOST_MERGES]
    ]
    if len(merges) > _MOST_MERGES:
        said.append(w.say("All {n} merges are in audit.json.", n=w.number(len(merges))))
    return [Text(" ".join(said), w.say("Spellings counted as one group."))] if merges else []


def _visible(spelling: str) -> str:
    """Stray spaces are often the whole difference, and a page would collapse them."""
    return "\u00a0".join(map(plain, spelling[:60].split(" ")))


def left_out_name(view: View, reason: str) -> str:
    w = view.words
    return {
        "blank-outcome": w.say("Left out: no outcome"),
        "unknown-outcome": w.say("Left out: outcome not known yet"),
        "blank-score": w.say("Left out: no score"),
        "blank-prediction": w.say("Left out: no decision"),
        "blank-date": w.say("Left out: no date"),
        "too-recent": w.say("Left out: too recent for the outcome to be known"),
        "zero-weight": w.say("Left out: a weight of zero"),
        "zero-count": w.say("Left out: a count of zero"),
    }[reason]
