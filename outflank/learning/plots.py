"""Findings as a picture, by matplotlib."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from outflank.learning.findings import Chart, HeatMap
from outflank.support.files import replacing


def draw(pictures: Sequence[Chart | HeatMap], path: Path) -> None:
    figure = Figure(figsize=(4.2 * len(pictures), 3.4), layout="constrained")
    for axes, picture in zip(figure.subplots(1, len(pictures), squeeze=False)[0], pictures, strict=True):
        axes.set_title(picture.title, fontsize=10, parse_math=False)
        if isinstance(picture, HeatMap):
            axes.imshow(picture.cells, cmap="Greens")
            axes.set(xticks=[], yticks=[])
            continue
        for name, points in picture.series.items():
            axes.plot(*zip(*points, strict=True), marker=".", label=name.replace("$", r"\$"))
        axes.set_xlabel(picture.x_label)
        axes.locator_params(axis="x", nbins=5, integer=True)
        axes.grid(alpha=0.3)
        axes.legend(fontsize=8)
    with replacing(path) as stream:
        figure.savefig(stream, format=path.suffix[1:].lower(), dpi=100)
