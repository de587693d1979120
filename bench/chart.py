"""Draws the README's chart from saved outputs of race.py: a dot for each query, a bar at the mean.

    chart.py 'TPC-H, cached=tpch.txt' 'events, cached=events.txt' > docs/speed.svg
"""

from __future__ import annotations

import argparse
import math
import re
from html import escape
from pathlib import Path
from statistics import geometric_mean

LABEL_WIDTH, PLOT_WIDTH, ROW_HEIGHT = 230, 480, 30
TICKS = (0.5, 1, 2, 4, 8, 16, 32, 64)


def place(speedup: float) -> str:
    share = math.log(speedup / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return f"{LABEL_WIDTH + PLOT_WIDTH * min(max(share, 0), 1):.0f}"


def draw_row(label: str, output: str, y: int) -> str:
    speedups = [float(text) for text in re.findall(r" ms +([\d.]+)x", output)]
    mean = geometric_mean(speedups)
    dots = "".join(f'<circle cx="{place(each)}" cy="{y}" r="4"/>' for each in speedups)
    return (f'<text x="8" y="{y + 4}">{escape(label)}: {mean:.1f}x</text>\n'
            f'<g fill="#d99000" fill-opacity="0.4">{dots}</g>\n'
            f'<path d="M{place(mean)} {y - 10}v20" stroke="black" stroke-width="3"/>')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="+", metavar="LABEL=FILE")
    runs = [run.rsplit("=", 1) for run in parser.parse_args().runs]
    bottom = ROW_HEIGHT * (len(runs) + 1)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{LABEL_WIDTH + PLOT_WIDTH + 30}" '
          f'height="{bottom + 40}" font-family="sans-serif" font-size="13">')
    print('<rect width="100%" height="100%" fill="white"/>')
    for tick in TICKS:
        colour = "#555" if tick == 1 else "#ddd"
        print(f'<path d="M{place(tick)} 10V{bottom - 10}" stroke="{colour}"/>'
              f'<text x="{place(tick)}" y="{bottom + 6}" text-anchor="middle">{tick}x</text>')
    for number, (label, path) in enumerate(runs, 1):
        print(draw_row(label, Path(path).read_text(), ROW_HEIGHT * number))
    print(f'<text x="{LABEL_WIDTH}" y="{bottom + 28}">Speed over DuckDB: each query, and the '
          'geometric mean</text></svg>')


if __name__ == "__main__":
    main()
