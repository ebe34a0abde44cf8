"""Whether a column of numbers holds amounts or codes, and the bands that amounts are cut into."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.errors import SettingsError
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.text import has_word, quoted, words
from report_gen.results import FEWEST_SHOWN
from report_gen.settings import Settings
from report_gen.stats.arrays import Floats
from report_gen.stats.rounding import roundest

BANDS = 5
MOST_UNBANDED = 12
_MOST_CODES = 200
_CASES_TO_STAND_ALONE = 100
_IDENTIFYING = "id code cod codigo zip zipcode postcode postal ubigeo"
_PLACES = (
    "branch store shop office agency agent dealer site plant depot team region district county "
    "state country city school hospital clinic department dept product category segment "
    "sucursal tienda oficina agencia agente sede equipo distrito provincia pais ciudad colegio "
    "departamento producto categoria segmento zona zone"
)
_MEASURES = (
    "age agep year years month months week weeks day days hour hours minutes seconds tenure "
    "duration term time amount balance income salary price cost spend charges revenue sales value "
    "limit debt size length height weight distance count counts n total score points percent "
    "percentile pct rate ratio visits orders purchases calls quantity qty experience population "
    "edad ano anos anio anios mes meses semanas dia dias hora horas minutos antiguedad duracion "
    "plazo tiempo monto importe saldo ingreso ingresos sueldo precio costo gasto ventas valor "
    "limite deuda tamano peso distancia puntaje puntos tasa visitas pedidos compras cantidad"
)


def is_named_as_code(name: str) -> bool:
    return has_word(name, _IDENTIFYING)


def asked_for(name: str, settings: Settings) -> bool | None:
    """True for a column that --bands names, and False for one that --no-bands does."""
    if positions_of(name, settings.bands):
        return True
    return False if positions_of(name, settings.no_bands) else None


def check_options(settings: Settings) -> None:
    columns = [*settings.groups, *settings.search, *settings.features, settings.grade or ""]
    for flag, names in (("--bands", settings.bands), ("--no-bands", settings.no_bands)):
        for name in names:
            if not positions_of(name, columns):
                raise SettingsError(
                    f"{flag} {quoted(name)} names no group, grade or searched column. "
                    "Add it with --group."
                )
    if both := [name for name in settings.bands if positions_of(name, settings.no_bands)]:
        raise SettingsError(f"Give {quoted(both[0])} to --bands or to --no-bands, not both.")


def are_codes(name: str, texts: pa.Array, values: Floats, settings: Settings) -> bool:
    """Branch 117, account 007 and postcode 15001 are names, though written in digits."""
    if (asked := asked_for(name, settings)) is not None:
        return not asked
    if is_named_as_code(name) or arrow.matches(texts, r"\s*0\d+\s*").any():
        return True
    is_place = set(words(name)) - {"no", "nr", "number", "nro", "numero"} <= set(_PLACES.split())
    return is_place and bool(words(name)) and not np.any(values % 1 > 0)


def refuse_doubt(
    cells: Cells, values: Floats, cases: Floats, settings: Settings, *, is_new: bool
) -> None:
    """Asks about whole numbers that could be codes, where bands could hide a failing one.

    That is so where a rule is to hold for each value, or where the values have the cases to be
    judged alone. Only the rule reopens what an earlier period settled.
    """
    used = ~np.isnan(values) & (cases > 0)
    values, cases = values[used], cases[used]
    is_settled = asked_for(cells.name, settings) or has_word(cells.name, _MEASURES)
    if is_settled or np.any(values % 1) or cases.sum() <= FEWEST_SHOWN * len(values):
        return
    ruled = [name for rule in settings.require for name in np.ravel(rule.each or ()).tolist()]
    stand_alone = 2 * cases[cases >= _CASES_TO_STAND_ALONE].sum() > cases.sum()
    if positions_of(cells.name, ruled) or (is_new and stand_alone and len(values) <= _MOST_CODES):
        raise SettingsError(
            f"{cells.title} has {len(values):,} different whole numbers, which could be amounts or "
            f"codes. Give --bands {quoted(cells.name)} to cut them into bands, or --no-bands "
            f"{quoted(cells.name)} to audit each on its own."
        )


def choose_edges(values: Floats, weights: Floats) -> tuple[float, ...]:
    """Round edges for about five bands of like size. A value on one belongs to the band above."""
    order = np.argsort(values)
    values = values[order]
    below = np.concatenate([[0], np.cumsum(weights[order])]).round(6)
    edges: list[float] = []
    start = 0
    # Each band takes its part of what is left, so that a mass of zeros uses up only one.
    for left in range(BANDS, 1, -1):
        part = (below[-1] - below[start]) / left
        target = below[start] + part
        lowest = int(np.searchsorted(values, values[start], "right"))
        nearest = max(lowest, int(np.abs(below - target).argmin()))
        if nearest >= len(values):
            break
        first, last = np.searchsorted(below, [target - part / 3, target + part / 3])
        first, last = max(lowest, min(first, nearest)), min(len(values) - 1, max(last - 1, nearest))
        edges.append(roundest(values[first - 1], values[last], values[nearest]))
        start = int(np.searchsorted(values, edges[-1]))
    return tuple(edges)


def band_labels(edges: tuple[float, ...], *, whole: bool) -> tuple[str, ...]:
    middle = [_between(low, high, whole=whole) for low, high in pairwise(edges)]
    return f"< {_written(edges[0])}", *middle, f"≥ {_written(edges[-1])}"


def _between(low: float, high: float, *, whole: bool) -> str:
    if not whole:
        return f"{_written(low)} – < {_written(high)}"
    if high - low == 1:
        return _written(low)
    return f"{_written(low)}{' – ' if low < 0 else '–'}{_written(high - 1)}"


def _written(number: float) -> str:
    return np.format_float_positional(number, trim="-").replace("-", "−")
