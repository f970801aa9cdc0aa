"""Constants, as text: plain ones, those in disguise, and those beside a boundary."""

_ZEROS = (
    "0.1+0.2-0.3",
    "sin(pi/6)-1/2",
    "sqrt(8)-2*sqrt(2)",
    "sqrt(2)*sqrt(3)-sqrt(6)",
    "(1+sqrt(2))*(sqrt(2)-1)-1",
    "sqrt(3+2*sqrt(2))-1-sqrt(2)",
    "cos(pi/5)-(1+sqrt(5))/4",
    "sin(1)^2+cos(1)^2-1",
    "log(6)-log(2)-log(3)",
    "atan(1/2)+atan(1/3)-pi/4",
    "gamma(1/2)^2-pi",
)
_GAPS = ("1/4", "1/4", "1/10", "1/10", "1e-3", "1e-9", "1e-17", "1e-30")


def positive(rng):
    """Between 1/2 and 3."""
    return rng.choice((f"{rng.randint(5, 30) / 10:g}",) * 5 + ("1", "2", "(2/3)", "sqrt(2)", "(pi/2)"))


def decimal(rng, low, high):
    """A multiple of 1/10, fit to stand anywhere in a formula."""
    tenths = rng.randint(round(10 * low), round(10 * high))
    return f"{tenths / 10:g}" if tenths >= 0 else f"({tenths / 10:g})"


def disguised(rng, constant):
    return f"({constant}+{rng.choice(_ZEROS)})"


def near(rng, boundary):
    """The boundary itself, plain or in disguise, or a number just to either side of it."""
    chance = rng.random()
    if chance < 0.25:
        return f"({boundary})"
    if chance < 0.4:
        return disguised(rng, boundary)
    return f"({boundary}{rng.choice('+-')}{rng.choice(_GAPS)})"
