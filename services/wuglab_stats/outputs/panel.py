"""Where everything stands in a panel of accuracy against a measure, on a page and in a paper's figure."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wuglab_stats.analysis.results import Panel

MOST_DOTS = 600
MOST_NAMED_LANGUAGES = 25
MOST_TICKS = 6
Y_LIMITS = (-0.08, 1.08)
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (0.8, 0.8), (-0.8, 0.8), (0.8, -0.8), (-0.8, -0.8)])


@dataclass(frozen=True, slots=True)
class PanelLayout:
    """Each array has a row (x, y) for each point, in the units of the measure and of accuracy."""

    y_label: str
    x_limits: tuple[float, float]
    x_ticks: list[float]
    dots: np.ndarray  # answers, jittered around 0 and 1
    languages: np.ndarray
    names: list[tuple[str, np.ndarray]]
    curve: np.ndarray
    band: np.ndarray  # its outline

    def placed(self, points: object, width: float, height: float) -> list[list[float]]:
        """In a box whose origin is at its top left."""
        (left, right), (bottom, top) = self.x_limits, Y_LIMITS
        shares = (np.asarray(points) - (left, top)) / (right - left, bottom - top)
        places: list[list[float]] = (shares * (width, height)).round(1).tolist()
        return places


def lay_out(panel: Panel) -> PanelLayout:
    """The panel must have points."""
    x, correct, wrong = np.array([(point.x, point.correct, point.wrong) for point in panel.points]).T
    adjusted = [point.at_common_chance for point in panel.points if point.at_common_chance is not None]
    languages = np.column_stack([x, adjusted or correct / (correct + wrong)])
    span = np.ptp(x) or 1
    limits = (x.min() - 0.1 * span, x.max() + 0.12 * span)
    curve = np.reshape([(at.x, at.y, at.low, at.high) for at in panel.curve], (-1, 4))
    names = [point.language for point in panel.points] if len(x) <= MOST_NAMED_LANGUAGES else []
    drawn = np.vstack([languages, curve[:, :2]])
    return PanelLayout(
        y_label="Accuracy at equal chance" if adjusted else "Accuracy",
        x_limits=limits,
        x_ticks=_round_numbers(*limits),
        dots=_dots(x, np.concatenate([wrong, correct]), span),
        languages=languages,
        names=list(_beside(names, drawn, np.array([0.075 * span, 0.065]))),
        curve=curve[:, :2],
        band=np.vstack([curve[:, [0, 2]], curve[::-1, [0, 3]]]),
    )


def _dots(x: np.ndarray, counts: np.ndarray, span: float) -> np.ndarray:
    """`counts` holds the wrong answers at each x, and then the correct ones."""
    places = np.column_stack([np.tile(x, 2), np.repeat([0, 1], len(x))])
    shown = np.ceil(counts * min(1, MOST_DOTS / counts.sum())).astype(int)
    dots = np.repeat(places, shown, axis=0)
    dots += np.random.default_rng(0).uniform(-1, 1, dots.shape) * (0.018 * span, 0.04)
    return dots


def _beside(names: list[str], drawn: np.ndarray, step: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Names the first of the points `drawn`, each a `step` away on the side that has the most room."""
    for number, name in enumerate(names):
        places = drawn[number] + SIDES * step
        distances = np.linalg.norm((places[:, None] - np.delete(drawn, number, axis=0)) / step, axis=2)
        best = places[distances.min(axis=1, initial=1).argmax()]
        drawn = np.vstack([drawn, best])
        yield name, best


def _round_numbers(low: float, high: float) -> list[float]:
    least = (high - low) / MOST_TICKS
    step = next(step for step in 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10]) if step >= least)
    return [float(step * times) for times in range(int(np.ceil(low / step)), int(high // step) + 1)]
