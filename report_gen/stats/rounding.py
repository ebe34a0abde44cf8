"""Numbers that a person would have chosen."""

import math


def roundest(above: float, up_to: float, near: float) -> float:
    """The number with the fewest digits that is over `above` and at most `up_to`."""
    if above < 0 <= up_to:
        return 0.0
    largest = math.floor(math.log10(max(abs(above), abs(up_to))))
    for power in range(largest, max(largest - 15, -300), -1):
        for digit in (10, 5):
            steps = math.floor(near / (digit * 10.0 ** (power - 1)))
            options = [float(f"{(steps + up) * digit}e{power - 1}") for up in (0, 1)]
            if inside := [edge for edge in options if above < edge <= up_to]:
                return min(inside, key=lambda edge: abs(edge - near))
    return float(near)


def rounded_up(number: float) -> int:
    """To two digits, for an estimate that deserves no more."""
    step = 10 ** max(len(str(math.ceil(number))) - 2, 0)
    return int(math.ceil(number / step) * step)
