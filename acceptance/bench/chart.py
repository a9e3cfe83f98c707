"""Mean wait against early releases, one panel for each world, as SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bench.virtual_time import GRAPH, LOGIN, Means, count, rule, sleep

COLUMNS, PANEL_WIDTH, PANEL_HEIGHT, LEGEND_HEIGHT = 3, 300, 240, 60
LEFT, TOP, WIDTH, HEIGHT = 68, 24, 210, 170
SECONDS = (1, 3, 10, 30, 100, 300)
PERCENTS = (0.001, 0.01, 0.1, 1, 10, 100)


@dataclass(frozen=True)
class Series:
    """A peer's line turns its one knob; the dot is its usual setting."""

    label: str
    colour: str
    measure: Callable[[str, int], Means]
    usual: int = 0
    settings: Sequence[int] = ()


SERIES = (
    Series("sleep (dot: 60 s)", "#777777", sleep, 60, (2, 4, 8, 15, 30, 60, 120, 240)),
    Series("azuread (dot: 5 in a row)", "#e69f00", lambda w, n: count(w, n, 5), 5, (2, 5, 10, 20)),
    Series(
        "Vault (dot: 8 in a row)", "#cc79a7", lambda w, n: count(w, n, 1), 8, (3, 8, 16, 32, 64)
    ),
    Series("this rule, sign_in", "#009e73", lambda w, _: rule(w, LOGIN)),
    Series("this rule, Graph", "#0050c8", lambda w, _: rule(w, GRAPH)),
)


def _fraction(value: float, ticks: Sequence[float]) -> float:
    value = min(max(value, ticks[0]), ticks[-1])
    return math.log(value / ticks[0]) / math.log(ticks[-1] / ticks[0])


def _x(seconds: float) -> float:
    return round(WIDTH * _fraction(seconds, SECONDS), 1)


def _y(percent: float) -> float:
    return round(HEIGHT * (1 - _fraction(percent, PERCENTS)), 1)


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'


def _dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="5" fill="{colour}" stroke="white"/>'


def _panel(world: str) -> list[str]:
    parts = [_text(WIDTH / 2, -8, f'<tspan font-weight="bold">{world}</tspan>')]
    for seconds in SECONDS:
        parts.append(f'<path d="M{_x(seconds)} 0V{HEIGHT}" stroke="#e4e4e4"/>')
        parts.append(_text(_x(seconds), HEIGHT + 18, f"{seconds} s"))
    for percent in PERCENTS:
        parts.append(f'<path d="M0 {_y(percent)}H{WIDTH}" stroke="#e4e4e4"/>')
        parts.append(
            _text(-6, _y(percent) + 4, f"{'≤' * (percent == PERCENTS[0])}{percent}%", "end")
        )
    parts.append(
        f'<path d="M{_x(sleep(world).ideal)} 0V{HEIGHT}" stroke="black" stroke-dasharray="3"/>'
    )
    for series in SERIES:
        if line := [series.measure(world, setting) for setting in series.settings]:
            points = " ".join(f"{_x(it.wait)},{_y(it.early)}" for it in line)
            parts.append(f'<polyline points="{points}" fill="none" stroke="{series.colour}"/>')
        usual = series.measure(world, series.usual)
        parts.append(_dot(_x(usual.wait), _y(usual.early), series.colour))
    return parts


def draw(worlds: Sequence[str]) -> str:
    width = COLUMNS * PANEL_WIDTH
    height = LEGEND_HEIGHT + PANEL_HEIGHT * math.ceil(len(worlds) / COLUMNS)
    title = "Early releases against mean wait: lower left is better. The dashed line is the ideal."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(width / 2, 20, title),
    ]
    for n, series in enumerate(reversed(SERIES)):
        x = 24 + n * (width - 20) // len(SERIES)
        parts += [_dot(x, 40, series.colour), _text(x + 9, 44, series.label, "start")]
    for n, world in enumerate(worlds):
        row, column = divmod(n, COLUMNS)
        x, y = column * PANEL_WIDTH + LEFT, LEGEND_HEIGHT + row * PANEL_HEIGHT + TOP
        parts += [f'<g transform="translate({x} {y})">', *_panel(world), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
