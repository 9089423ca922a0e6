"""Draws the README's chart from the tables of docs/performance.md: `python3 -m tools.speed_chart`."""

from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"

# Each bar has a label, and the start of the row whose last cell holds its figure.
PANELS = {
    "Six scenes with their own materials, in million samples a second": {
        "warpath": "With a [specialised kernel]",
        "Mitsuba 3 on OptiX": "Mitsuba, Msamples/s",
        "Cycles": "Cycles, Msamples/s",
    },
    "Four interiors in matte clay, in million rays a second": {
        "warpath": "The default, Mrays/s",
        "An OptiX prototype *": "A prototype of this workload on OptiX",
    },
}
FOOTNOTE = "One H100, 1920x1080, 8 bounces; geometric means. * Measured in a separate run."
WIDTH, LEFT, LONGEST, ROW = 720, 170, 480, 28


def figure_of(row: str, page: str) -> str:
    (line,) = (line for line in page.splitlines() if line.startswith(f"| {row}"))
    return line.split("|")[-2].strip(" *")


def chart(page: str) -> str:
    parts, y = [], 0
    for title, bars in PANELS.items():
        y += ROW + 4
        parts.append(f'<text x="16" y="{y}" font-weight="bold">{title}</text>')
        figures = {label: figure_of(row, page) for label, row in bars.items()}
        values = {label: float(text.replace(",", "")) for label, text in figures.items()}
        for label, value in values.items():
            y += ROW
            length = round(LONGEST * value / max(values.values()))
            colour = "#2468c8" if label == "warpath" else "#9aa3ad"
            parts.append(f'<text x="{LEFT - 10}" y="{y}" text-anchor="end">{label}</text>')
            parts.append(f'<rect x="{LEFT}" y="{y - 15}" width="{length}" height="20" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + length + 8}" y="{y}">{figures[label]}</text>')
        y += 8
    y += ROW
    parts.append(f'<text x="16" y="{y}" font-size="12" fill="#555">{FOOTNOTE}</text>')
    size = f'width="{WIDTH}" height="{y + 16}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14" fill="#222">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "images/speed.svg").write_text(chart((DOCS / "performance.md").read_text()))
