"""A net from above, as SVG: X runs right and Y down, as in UnrealEd's top view."""

from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import msgspec

from matchlog.engine.errors import MatchlogError
from matchlog.projections.skynet.flight import shades_of
from matchlog.projections.skynet.views import FlightView

_WIDTH, _TALLEST = 1200, 1100
_MARGIN = 70
_HEAD, _FOOT = 50, 60
_PAPER, _INK = "#10141c", "#e8ecf2"
_GREY = "#8a93a3"
_RED = "#ff5252"
_AMBER = "#ffab40"
_VIOLET = "#d69cff"
_LOW_RGB, _HIGH_RGB = (52, 84, 190), (130, 255, 190)
_MAX_LABELLED = 40
_HALO = {"stroke": _PAPER, "stroke_width": 4, "paint_order": "stroke"}


def draw_net(flight: Mapping[str, Any] | FlightView, goal: int = 0) -> str:
    """The `flight` view as SVG. Nodes and links are shaded by their weight for `goal`."""
    view = msgspec.convert(flight, FlightView)
    if not view.built:
        raise MatchlogError("no_net", "No net is built in this session, so there is nothing to draw.")
    if not 0 <= goal < len(view.goals):
        raise MatchlogError("unknown_goal", f"There is no goal {goal}; the last is {len(view.goals) - 1}.")
    return _Drawing(view, goal).text()


def _colour(shade: float | None) -> str:
    if shade is None:
        return _GREY
    return "#" + "".join(
        f"{round(a + (b - a) * shade):02x}" for a, b in zip(_LOW_RGB, _HIGH_RGB, strict=True)
    )


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    element = SubElement(parent, tag)
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), f"{value:.1f}" if isinstance(value, float) else str(value))
    # XML has no way to write control characters.
    element.text = text and "".join(each if each.isprintable() else "?" for each in text)
    return element


class _Drawing:
    def __init__(self, flight: FlightView, goal: int) -> None:
        self._flight = flight
        self._goal = goal
        self._nodes = flight.nodes
        self._shades = shades_of([node.weights[goal] for node in self._nodes])
        self._gates = [node for node in self._nodes if flight.race and node.bGateNode]
        marks = [(node.position, 0.0) for node in self._nodes]
        marks += [(each.position, 0) for each in flight.goals if each.position]
        marks += [(finding.position, 0) for finding in flight.findings if finding.code == "in_wall"]
        marks += [(gate.position, side * gate.CollisionRadius) for gate in self._gates for side in (-1, 1)]
        xs, ys = ([position[axis] + reach for position, reach in marks] for axis in (0, 1))
        width, depth = max(max(xs) - min(xs), 1), max(max(ys) - min(ys), 1)
        self._scale = min((_WIDTH - 2 * _MARGIN) / width, _TALLEST / depth)
        self._left = _WIDTH / 2 - (min(xs) + max(xs)) / 2 * self._scale
        self._top = _HEAD + _MARGIN - min(ys) * self._scale
        self._height = round(_HEAD + 2 * _MARGIN + depth * self._scale + _FOOT)
        size = {"width": str(_WIDTH), "height": str(self._height), "viewBox": f"0 0 {_WIDTH} {self._height}"}
        font = {"font-family": "sans-serif", "font-size": "13", "fill": _INK}
        self._svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size, **font})

    def text(self) -> str:
        heading = f"{self._flight.map or 'SkyNet'}: {self._flight.weighting} weights towards "
        heading += self._flight.goals[self._goal].name
        _add(self._svg, "title", heading)
        _add(self._svg, "rect", width="100%", height="100%", fill=_PAPER)
        _add(self._svg, "text", heading, x=24, y=36, font_size=20)
        self._draw_links()
        self._draw_nodes()
        self._draw_marks()
        self._draw_legend()
        return tostring(self._svg, encoding="unicode") + "\n"

    def _at(self, position: Sequence[float]) -> tuple[float, float]:
        return self._left + position[0] * self._scale, self._top + position[1] * self._scale

    def _group(self, name: str, **attributes: object) -> Element:
        return _add(self._svg, "g", None, id=name, **attributes)

    def _line(self, group: Element, start: int, end: int, **attributes: object) -> None:
        (x1, y1), (x2, y2) = (self._at(self._nodes[node].position) for node in (start, end))
        _add(group, "line", None, x1=x1, y1=y1, x2=x2, y2=y2, **attributes)

    def _draw_links(self) -> None:
        """A link has the shade of the node that it leads to, and the best links lie on top."""
        group = self._group("links", stroke_width=1.4)
        links = [(start, end) for start, node in enumerate(self._nodes) for end in node.links]
        for start, end in sorted(links, key=lambda link: self._shades[link[1]] or 0):
            one_way = {} if start in self._nodes[end].links else {"stroke_dasharray": "5 4"}
            self._line(group, start, end, stroke=_colour(self._shades[end]), **one_way)
        group = self._group("bShowLinks", stroke="white", stroke_width=4)
        for line in self._flight.overlay.lines:
            self._line(group, line.start, line.end, opacity=f"{0.15 + 0.85 * line.opacity:.2f}")

    def _draw_nodes(self) -> None:
        group = self._group("gates", fill=_VIOLET, fill_opacity=0.1, stroke=_VIOLET)
        for gate in self._gates:
            x, y = self._at(gate.position)
            _add(group, "circle", cx=x, cy=y, r=gate.CollisionRadius * self._scale)
        group = self._group("nodes", stroke=_PAPER)
        labels = self._group("labels", font_size=11, **_HALO)
        for index, (node, shade) in enumerate(zip(self._nodes, self._shades, strict=True)):
            x, y = self._at(node.position)
            name = self._flight.node_name(index)
            weight = node.weights[self._goal]
            worth = "no route" if weight is None else f"{weight:.3g}"
            tip = f"{name} (node {index}), Z {node.position[2]:.0f}: {worth}"
            _add(_add(group, "circle", cx=x, cy=y, r=5.5, fill=_colour(shade)), "title", tip)
            if len(self._nodes) <= _MAX_LABELLED:
                _add(labels, "text", f"{name}: {worth}", x=x, y=y + 24, text_anchor="middle")
        group = self._group("bShowNodes", fill="yellow", pointer_events="none")
        for index in self._flight.overlay.dots:
            x, y = self._at(self._nodes[index].position)
            _add(group, "circle", cx=x, cy=y, r=2.5)

    def _draw_marks(self) -> None:
        group = self._group("findings")
        for finding in self._flight.findings:
            if finding.level == "problem":
                mark = _square if finding.code == "in_wall" else _diamond
                _add(mark(group, *self._at(finding.position)), "title", finding.message)
        group = self._group("goals", **_HALO)
        for goal in self._flight.goals:
            x, y = self._at(self._nodes[goal.node].position)
            _ring(group, x, y)
            _add(group, "text", goal.name, x=x, y=y - 18, text_anchor="middle", font_weight="bold")
        group = self._group("deaths", **_HALO)
        for node in self._nodes:
            if node.deaths:
                x, y = self._at(node.position)
                _cross(group, x, y)
                tally = f"{node.deaths}/{node.attempts}{', eject' if node.deadly else ''}"
                _add(group, "text", tally, x=x + 13, y=y + 5, fill=_RED, font_weight="bold")

    def _draw_legend(self) -> None:
        group = self._group("legend")
        y = self._height - 30.0
        _add(group, "text", "low weight", x=24, y=y + 5)
        for step in range(10):
            _add(group, "rect", x=102 + 10 * step, y=y - 6, width=10, height=12, fill=_colour(step / 9))
        _add(group, "text", "high", x=210, y=y + 5)
        _add(group, "circle", cx=280, cy=y, r=5.5, fill=_GREY)
        _add(group, "text", "no route", x=294, y=y + 5)
        _add(group, "path", d=f"M380 {y}h32", stroke=_colour(0.5), stroke_dasharray="5 4")
        _add(group, "text", "one way", x=420, y=y + 5)
        keys = ((520, _ring, "goal"), (610, _cross, "deaths/attempts"), (775, _square, "in a wall"))
        for x, mark, meaning in (*keys, (885, _diamond, "other problem")):
            mark(group, x, y)
            _add(group, "text", meaning, x=x + 18, y=y + 5)
        if self._gates:
            _add(group, "circle", cx=1040, cy=y, r=11, fill="none", stroke=_VIOLET)
            _add(group, "text", "gate", x=1058, y=y + 5)


def _ring(parent: Element, x: float, y: float) -> Element:
    return _add(parent, "circle", cx=x, cy=y, r=11, fill="none", stroke=_INK, stroke_width=2)


def _cross(parent: Element, x: float, y: float) -> Element:
    return _add(parent, "path", d=f"M{x - 8:.1f} {y - 8:.1f}l16 16m0 -16l-16 16", stroke=_RED, stroke_width=3)


def _square(parent: Element, x: float, y: float) -> Element:
    return _add(parent, "rect", x=x - 4, y=y - 4, width=8, height=8, fill=_AMBER)


def _diamond(parent: Element, x: float, y: float) -> Element:
    return _add(parent, "path", d=f"M{x:.1f} {y - 11:.1f}l11 11l-11 11l-11 -11z", fill="none", stroke=_AMBER)
