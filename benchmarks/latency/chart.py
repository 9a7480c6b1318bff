"""Draws reply times: python -m benchmarks.latency.chart RESULTS.json... CHART.png [--mix DAY.json]"""

import argparse
import json
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from benchmarks.latency.figures import Figures

STAGES = {
    "transcript": ("Hearing the last word", "#3b6fd4"),
    "search": ("Search", "#c98414"),
    "llm": ("First token and first clause", "#8a5cd6"),
    "speech": ("First audio, or the end of the turn", "#0f7b6c"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("chart", type=Path)
    parser.add_argument("--mix", type=Path, help="the results of a run with --mix")
    options = parser.parse_args()

    tables = {}
    if options.mix:
        tables["A day's calls, mean (simulated providers, published delays)"] = (
            json.loads(options.mix.read_text()),
            "mean_ms",
        )
    for results in options.results:
        for profile, contenders in json.loads(results.read_text()).items():
            contenders.pop("voice_rag_repeat", None)  # The day's calls show what reuse is really worth.
            where = "all local" if profile == "local" else f"simulated providers, {profile} delays"
            tables[f"A new question, median ({where})"] = contenders, "p50_ms"
    rows = [len(contenders) for contenders, _ in tables.values()]
    figure = Figure(figsize=(9, 1 + 0.45 * len(rows) + 0.27 * sum(rows)), dpi=130, layout="constrained")
    panels = figure.subplots(len(rows), sharex=True, squeeze=False, height_ratios=rows)
    for (title, (contenders, measure)), (panel,) in zip(tables.items(), panels, strict=True):
        _draw(panel, contenders, measure)
        panel.set_title(title, loc="left", fontsize=11)
    panel.set_xlabel("Reply time, ms. Medians are divided in proportion to each stage's median")
    keys = [Patch(color=colour, label=label) for label, colour in STAGES.values()]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys), frameon=False, fontsize=9)
    figure.savefig(options.chart)


def _draw(panel: Axes, contenders: dict[str, Figures], measure: str) -> None:
    for name, figures in contenders.items():
        total, stages = figures[measure] or 0, figures.get("stage_p50_ms")
        panel.barh(name, total, color="#30363d" if stages else "#c4c7c5")
        if stages and measure == "p50_ms":
            left = 0.0
            for stage, ms in stages.items():
                width = ms * total / sum(stages.values())
                panel.barh(name, width, left=left, color=STAGES[stage][1])
                left += width
        panel.text(total + 25, name, f"{total:,}" if total else "no answers", va="center")
    panel.invert_yaxis()
    panel.margins(x=0.08)
    panel.spines[["top", "right"]].set_visible(False)


if __name__ == "__main__":
    main()
