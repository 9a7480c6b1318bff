"""Draws where the time goes: python -m benchmarks.latency.chart RESULTS.json CHART.png"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.patches import Patch

STAGES = {
    "transcript": ("Hearing the last word", "#3b6fd4"),
    "search": ("Search", "#c98414"),
    "llm": ("First token and first clause", "#8a5cd6"),
    "speech": ("First audio, or the end of the turn", "#0f7b6c"),
}


def main() -> None:
    results = json.loads(Path(sys.argv[1]).read_text())
    figure = Figure(figsize=(9, 5.4), dpi=130, layout="constrained")
    panels = figure.subplots(
        len(results), sharex=True, squeeze=False, height_ratios=list(map(len, results.values()))
    )
    for (profile, contenders), (panel,) in zip(results.items(), panels, strict=True):
        for name, figures in contenders.items():
            p50, stages, left = figures["p50_ms"], figures.get("stage_p50_ms"), 0.0
            if not stages:
                panel.barh(name, p50, color="#c4c7c5")
            for stage, ms in (stages or {}).items():
                width = ms * p50 / sum(stages.values())
                panel.barh(name, width, left=left, color=STAGES[stage][1])
                left += width
            panel.text(p50 + 25, name, f"{p50:,}", va="center")
        panel.set_title(
            profile if profile == "local" else f"{profile} (simulated providers)", loc="left", fontsize=11
        )
        panel.invert_yaxis()
        panel.margins(x=0.08)
        panel.spines[["top", "right"]].set_visible(False)
    panel.set_xlabel("Median reply time, ms, divided in proportion to each stage's median")
    keys = [Patch(color=colour, label=label) for label, colour in STAGES.values()]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys), frameon=False, fontsize=9)
    figure.savefig(sys.argv[2])


if __name__ == "__main__":
    main()
