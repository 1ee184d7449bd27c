"""A grid's figures, as SVG. Each shows a bounded number of rows, however large the sweep."""

import base64
import io
import warnings
from collections.abc import Sequence
from math import ceil
from textwrap import fill
from zipfile import BadZipFile

import matplotlib.style
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, NullFormatter
from sklearn.manifold import TSNE

from bfd.report.document import Picture, printable
from bfd.report.grid import Grid, Row, groups
from bfd.report.jobs import Job
from bfd.report.names import SCORE_NAMES, describe
from bfd.report.statistics import CONFIDENCE, Estimate
from bfd.report.trends import Trend, trends

MOST_SERIES = 12
MOST_PANELS = 9
TSNE_WINDOWS = 300
COLOURS = [colormaps["tab20"](index) for index in (*range(0, 20, 2), *range(1, 20, 2))]
MARKERS = "osD^vP*X<>ph"
CURVES = {"loss": "Training loss", "inner_step_size": "Inner step size"}
COSTS = {"parameters": "Parameters", "fit_seconds": "Training time (s)"}
STYLE = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # names may hold a $
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "bfd",  # the same results give the same file
}

Styles = dict[str, int]  # for each contender that is drawn, the index of its colour and marker


def pictures(grid: Grid, maps: int) -> list[Picture]:
    """`maps` is the most t-SNE maps to draw."""
    ranked = [*grid.example_rows, *sorted(grid.rows, key=grid.standing, reverse=True)]
    contenders = list(dict.fromkeys(row.contender for row in ranked))
    styles = {name: index for index, name in enumerate(contenders[:MOST_SERIES])}
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        found = [
            *(_against(grid, trend, styles) for trend in trends(grid)),
            _convergence(grid, styles),
            _cost(grid, styles),
            _confusion(grid),
            _tsne(grid, min(maps, MOST_PANELS)),
        ]
    return [picture for picture in found if picture]


def _against(grid: Grid, trend: Trend, styles: Styles) -> Picture | None:
    drawn = [curve for curve in trend.curves if curve.contender in styles]
    sets = groups(sorted(drawn, key=lambda c: styles[c.contender]), lambda curve: curve.held)
    if not sets:
        return None
    count, levels = min(len(sets), MOST_PANELS), trend.levels
    figure, panels = _panels(count, {1: 6, 2: 4.5, 4: 4.5}.get(count, 3.4), 3.3)
    for axes, curves in zip(panels, sets, strict=False):
        axes.sharey(panels[0])
        for index, curve in enumerate(curves):
            aside = (index - (len(curves) - 1) / 2) * min(0.03, 0.25 / len(curves))  # bars apart
            places = [place for place, level in enumerate(levels) if level in curve.points]
            points = [curve.points[levels[place]] for place in places]
            _plot_scores(axes, [x + aside for x in places], points, curve.contender, styles)
        axes.set_xticks(range(len(levels)), map(trend.label, levels))
        title = curves[0].held or "no noise" * (count > 1)
        axes.set(title=title, xlabel=trend.axis, ylabel=f"{trend.score} (%)")
    _keep_to_per_cent(panels[0])
    caption = _scope(grid) + _cut_to(MOST_SERIES, [*{curve.contender for curve in trend.curves}])
    caption += f" The first {count} of {len(sets)} panels." * (count < len(sets))
    return _picture(grid, figure, trend.title, caption)


def _convergence(grid: Grid, styles: Styles) -> Picture | None:
    rows, task = grid.example_rows[:MOST_SERIES], grid.example_task
    curves = {row: [job.record["curves"] for job in row.finished(task)] for row in rows}
    names = [name for name in CURVES if any(name in curves[row][0] for row in rows)]
    if not names:
        return None
    figure, panels = _panels(len(names), 6 if len(names) == 1 else 4.5, 3.3)
    for axes, name in zip(panels, names, strict=True):
        for row in rows:
            steps = curves[row][0].get("step")
            alike = [each[name] for each in curves[row] if name in each and each["step"] == steps]
            if alike:
                values, colour = np.array(alike, dtype=float), COLOURS[styles[row.contender]]
                axes.plot(steps, values.mean(0), color=colour, lw=1.2, label=_label(row.name))
                low, high = values.min(0), values.max(0)
                axes.fill_between(steps, low, high, color=colour, alpha=0.15, lw=0)
        axes.set(xlabel="Step", ylabel=CURVES[name])
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    bands = " Bands span the seeds." * (len(grid.seeds) > 1)
    caption = (
        f"Task {task}.{bands} Methods, and a method's stages, minimise different "
        f"losses, so compare shapes, not heights.{_cut_to(MOST_SERIES, grid.example_rows)}"
    )
    return _picture(grid, figure, "Convergence", caption)


def _cost(grid: Grid, styles: Styles) -> Picture | None:
    scored = {row: mean for row in grid.example_rows[:MOST_SERIES] if (mean := grid.mean(row))}
    if len(scored) < 2:
        return None
    name = SCORE_NAMES[grid.score]
    figure, panels = _panels(len(COSTS), 4.5, 3.3)
    for axes, (measure, label) in zip(panels, COSTS.items(), strict=True):
        axes.sharey(panels[0])
        costs = {row: cost.mean for row in scored if (cost := grid.mean(row, measure))}
        for row, x in costs.items():
            _plot_scores(axes, [x], [scored[row]], row.contender, styles)
        axes.set(xlabel=label, ylabel=f"{name} (%)")
        if costs and 1 <= min(costs.values()) < max(costs.values()) / 30:
            axes.set_xscale("log")
            axes.xaxis.set_minor_formatter(NullFormatter())
        else:
            axes.update_datalim([(0, 0), (1, 0)], updatey=False)
        axes.xaxis.set_major_formatter(EngFormatter(sep="") if axes is panels[0] else "{x:g}")
    _keep_to_per_cent(panels[0])
    caption = _scope(grid) + _cut_to(MOST_SERIES, grid.example_rows)
    if level := grid.example_rows[0].level:
        caption += f" At {describe(level)}."
    return _picture(grid, figure, f"{name} against size and time", caption)


def _confusion(grid: Grid) -> Picture | None:
    task = grid.example_task
    rows = [row for row in grid.example_rows if row.by_seed(task, "accuracy")]
    if not rows:
        return None
    figure, panels = _panels(len(rows[:MOST_PANELS]), 3.6, 3.6)
    for axes, row in zip(panels, rows, strict=False):
        _draw_confusion(axes, row, task)
    caption = f"Task {task}, all seeds' windows, in per cent of each true class."
    return _picture(grid, figure, "Confusion matrices", caption + _cut_to(MOST_PANELS, rows))


def _draw_confusion(axes: Axes, row: Row, task: str) -> None:
    results = [job.record for job in row.finished(task)]
    classes = results[0]["classes"]
    counts = np.sum([each["confusion"] for each in results if each["classes"] == classes], axis=0)
    shares = 100 * counts / np.maximum(counts.sum(1, keepdims=True), 1)
    # With square cells the layout leaves no room for the title.
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="none", aspect="auto")
    size = min(8, 75 / len(classes))
    if len(classes) <= 16:
        for true, called in np.argwhere(shares.round()):
            share = shares[true, called]
            colour = "white" if share > 55 else "black"
            axes.text(called, true, f"{share:.0f}", ha="center", va="center", c=colour, size=size)
    labels = [_label(name, 18) for name in classes]
    axes.set_xticks(range(len(classes)), labels, rotation=45, ha="right", size=size)
    axes.set_yticks(range(len(classes)), labels, size=size)
    axes.set(title=_label(row.name, 34), xlabel="Predicted", ylabel="True")


def _tsne(grid: Grid, most: int) -> Picture | None:
    maps: dict[Row, tuple[np.ndarray, np.ndarray]] = {}
    for row in grid.example_rows:
        if len(maps) < most and (found := _embed(row.finished(grid.example_task)[0])):
            maps[row] = found
    if not maps:
        return None
    classes = list(dict.fromkeys(name for _, names in maps.values() for name in sorted(names)))
    figure, panels = _panels(len(maps), 3.2, 3.2)
    for axes, (row, (points, names)) in zip(panels, maps.items(), strict=True):
        for index, name in enumerate(classes):
            colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
            x, y = points[names == name].T
            axes.plot(x, y, marker, ms=4, color=colour, mew=0, alpha=0.8, label=_label(name))
        axes.set(title=_label(row.name, 34), xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color="0.75")
    caption = (
        f"Task {grid.example_task}, first seed, up to {TSNE_WINDOWS} test windows. Distances "
        f"between clusters mean little.{_cut_to(most, grid.example_rows)}"
    )
    return _picture(grid, figure, "t-SNE of the features", caption)


def _embed(job: Job) -> tuple[np.ndarray, np.ndarray] | None:
    """Points in the plane and their classes' names; None if the job has no usable features."""
    names = np.array([*job.record["classes"], "unlabelled"])  # a label of -1 is the last
    try:
        with (job.folder / "embeddings.npz").open("rb") as file, np.load(file) as saved:
            features, labels = saved["features"], names[saved["labels"]]
        kept = np.linspace(0, len(labels) - 1, min(len(labels), TSNE_WINDOWS)).astype(int)
        if len(kept) < 5 or not np.ptp(features[kept], axis=0).any():
            return None
        tsne = TSNE(perplexity=min(30, len(kept) / 4), max_iter=500, random_state=0)
        return tsne.fit_transform(features[kept]), labels[kept]
    except (OSError, ValueError, LookupError, EOFError, BadZipFile):
        return None


def _plot_scores(
    axes: Axes, xs: Sequence[float], points: list[Estimate], name: str, styles: Styles
) -> None:
    means = np.array([100 * point.mean for point in points])
    margins = np.array([100 * (point.margin or 0) for point in points])
    low, high = np.clip([means - margins, means + margins], 0, 100)
    colour, marker = COLOURS[styles[name]], MARKERS[styles[name]]
    axes.vlines(xs, low, high, color=colour, lw=1, alpha=0.5)
    axes.plot(xs, means, color=colour, marker=marker, ms=5, lw=1.2, label=_label(name))
    axes.grid(True, alpha=0.25)


def _keep_to_per_cent(axes: Axes) -> None:
    """Where all scores are equal, matplotlib widens the axis both ways, and so past 100."""
    low, high = axes.get_ylim()
    room = (min(high, 100) - max(low, 0)) / 20  # for the markers
    axes.set_ylim(max(low, -room), min(high, 100 + room))


def _panels(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    across = 2 if count == 4 else min(count, 3)
    down = ceil(count / across)
    figure = Figure((across * width, down * height), layout="constrained")
    return figure, [figure.add_subplot(down, across, 1 + index) for index in range(count)]


def _label(text: str, width: int = 40) -> str:
    """A legend would hide a name that starts with an underscore."""
    wrapped = fill(printable(text), width, max_lines=4, placeholder=" ...")
    return " " * text.startswith("_") + wrapped


def _scope(grid: Grid) -> str:
    return grid.scope + f" Bars are {CONFIDENCE:.0%} intervals over seeds." * (len(grid.seeds) > 1)


def _cut_to(most: int, rows: Sequence[object]) -> str:
    return f" The best {most} of {len(rows)} rows." if len(rows) > most else ""


def _picture(grid: Grid, figure: Figure, title: str, caption: str) -> Picture:
    handles = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if handles:
        widest = max(len(line) for label in handles for line in label.split("\n"))
        figure.set_figwidth(figure.get_figwidth() + 0.6 + 0.065 * widest)
        lines = sum(1 + label.count("\n") for label in handles)
        figure.set_figheight(max(figure.get_figheight(), 0.19 * lines))
        figure.legend(handles.values(), handles.keys(), loc="outside right center", fontsize=8)
    if grid.simulated:  # in the image itself, which may be copied out of the page
        figure.suptitle("Simulated signals", x=0.005, ha="left", color="#9a3412")
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode("ascii")
    return Picture(title, caption, source)
