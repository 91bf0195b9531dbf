"""Draws a comparison as bars."""

from statistics import median

from bench.comparison import WORKLOADS, Results

_PANELS = {
    "big-room": "One room of 1,000: deliveries a second",
    "small-rooms": "200 rooms of 5: messages a second",
    "history": "History: pages a second",
}
_TYPE = 'font-family="sans-serif" font-size="13" fill="#dbdee1"'
_LEFT, _MAX_BAR_WIDTH, _ROW = 170, 460, 22


def as_svg(everything: dict[str, Results]) -> str:
    parts, y = [], 8
    for name, title in _PANELS.items():
        figure = WORKLOADS[name].figures[0]
        medians = {entrant: median(run[figure] for run in runs) for entrant, runs in everything.get(name, {}).items()}
        if medians:
            parts.append(f'<text x="16" y="{(y := y + _ROW + 8)}" font-weight="600">{title}</text>')
        for entrant, value in medians.items():
            y += _ROW
            width = _MAX_BAR_WIDTH * value / max(medians.values())
            colour = "#5865f2" if entrant.startswith("Hearth") else "#949ba4"
            parts += [
                f'<text x="{_LEFT - 8}" y="{y}" text-anchor="end">{entrant}</text>',
                f'<rect x="{_LEFT}" y="{y - 13}" width="{width:.0f}" height="16" rx="2" fill="{colour}"/>',
                f'<text x="{_LEFT + width + 6:.0f}" y="{y}">{value:,.0f}</text>',
            ]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{y + _ROW}" {_TYPE}>'
    return "\n".join([head, '<rect width="100%" height="100%" rx="8" fill="#313338"/>', *parts, "</svg>\n"])
