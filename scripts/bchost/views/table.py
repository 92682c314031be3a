"""The table for a terminal: a row per case, a column per metric, its source under its name."""

from collections.abc import Iterator

from ..results import Case, Metric, Run
from . import describe
from .faults import Faults
from .text import WIDTH, Page, cell, number, spread, wants_colour, write

LABEL_WIDTH = 32  # A longer label gets a line of its own.
GUTTER = "  "
LEGEND = ("Figures are per operation. ± is the wider side of the 95% interval over rounds, which "
          "takes six rounds or more.")


def column(metrics: list[Metric]) -> list[str]:
    """One metric of several cases: two lines of heading, then a line each, all of one width."""
    values = [number(metric.value or 0) for metric in metrics]
    spreads = [spread(metric) for metric in metrics]
    left, right = max(map(len, values)), max(map(len, spreads))
    lines = [cell(describe.heading(metrics[0])), cell(metrics[0].provenance),
             *(f"{v:>{left}} {s:<{right}}".removesuffix(" " * (right == 0))
               for v, s in zip(values, spreads))]
    width = max(map(len, lines))
    return [line.rjust(width) for line in lines]


def bands(columns: list[list[str]], room: int) -> Iterator[list[str]]:
    """Puts columns side by side for as long as they fit."""
    band: list[str] = []
    for lines in columns:
        if band and len(band[0] + GUTTER + lines[0]) > room:
            yield band
            band = []
        band = [left + GUTTER + line for left, line in zip(band or [""] * len(lines), lines)]
    if band:
        yield band


def add_rows(page: Page, labels: list[str], rows: list[str], width: int, style: str = "") -> None:
    for label, row in zip(labels, rows):
        if len(cell(label)) > width:
            page.say(label)
            label = ""
        page.row(cell(label).ljust(width) + row, style)


def add_list(page: Page, label: str, metrics: list[Metric]) -> None:
    """One case with a line per metric, for many events or long names."""
    page.say(label, "head")
    rows = [f"{GUTTER}{figure}{GUTTER}{cell(metric.provenance)}"
            for figure, metric in zip(column([*metrics])[2:], metrics)]
    names = [GUTTER + describe.heading(metric) for metric in metrics]
    add_rows(page, names, rows, min(max(len(cell(name)) for name in names),
                                    WIDTH - max(map(len, rows))))


def add_figures(page: Page, cases: list[Case], with_cpu: bool) -> None:
    labels = [describe.label(case, with_cpu) for case in cases]
    width = min(max(len(cell(label)) for label in labels), LABEL_WIDTH)
    figures = [describe.measured(case) for case in cases]
    grid = list(bands([column(list(metrics)) for metrics in zip(*figures)], WIDTH - width))
    if len(grid) > max(len(cases), 3) or any(width + len(band[0]) > WIDTH for band in grid):
        for label, metrics in zip(labels, figures):
            page.gap()
            add_list(page, label, metrics)
    else:
        for names, sources, *rows in grid:
            page.gap()
            page.row(" " * width + names, "head")
            page.row(" " * width + sources, "faint")
            add_rows(page, labels, rows, width)
    for sentence in describe.absences(cases[0]):
        page.say(sentence, "faint", indent=GUTTER)


def add_notes(page: Page, cases: list[Case], with_cpu: bool, faults: Faults) -> None:
    """Cases that went well and have the same things to say, as in a sweep, say them once."""
    labels: dict[tuple[tuple[describe.Note, ...], str, int | None], list[str]] = {}
    for index, case in enumerate(cases):
        said = (tuple(describe.notes(case, faults)), case.record.get("log", ""),
                None if case.status == "ok" else index)
        labels.setdefault(said, []).append(describe.label(case, with_cpu))
    for (notes, log, _), names in labels.items():
        if notes or log:
            page.say(", ".join(names), "head", hang="")
        for note in notes:
            page.say(note.text, note.style, indent=GUTTER)
        if log:
            page.say(log.rstrip("\n"), indent=GUTTER + "| ", hang="")


def add_job(page: Page, run: Run, job: str, cases: list[Case], faults: Faults) -> None:
    with_cpu = describe.on_several_cpus(cases)
    page.gap()
    if job != "main" or len(cases) < len(run.cases):
        on_one_of_several = not with_cpu and len(run.header.get("cores", [])) > 1
        page.say(f"[{job}]" + f" on cpu {cases[0].cpu}" * on_one_of_several, "head")
    for note in describe.conditions(cases):
        page.say(note.text, note.style)
    for group in describe.alike_cases(cases):
        add_figures(page, group, with_cpu)
    page.gap()
    add_notes(page, cases, with_cpu, faults)
    page.gap()
    for sentence in describe.cache_levels(run, job):
        page.say(sentence)


def render(run: Run, colour: bool = False) -> str:
    page = Page(colour)
    if run.emulated:
        page.say(describe.EMULATED, "warn", hang="")
    page.say(describe.title(run), "head")
    for name, fact in describe.machine(run):
        page.say(f"{name}: {fact}")
    for warning in describe.warnings(run):
        page.say(f"warning: {warning}", "warn")
    faults = Faults(run)
    for job, cases in run.jobs.items():
        add_job(page, run, job, cases, faults)
    page.gap()
    if any(case.metrics for case in run.cases):
        page.say(LEGEND, "faint", hang="")
    page.say(describe.tally(run) + ("" if run.complete else "; the run is incomplete"),
             "bad" if run.exit_status else "good")
    return str(page)


def print_table(run: Run) -> None:
    write(render(run, wants_colour()))
