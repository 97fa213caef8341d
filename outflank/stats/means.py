"""The 95% interval of a mean score."""

import math


def error_of_mean(count: int, squares: float) -> float | None:
    """Half its width, from the sum of squares about the mean. It is Student's, which suits few games."""
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(count - 1, 0.975)) * math.sqrt(squares / (count - 1) / count) if count > 1 else None
