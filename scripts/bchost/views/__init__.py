"""Ways to look at a run. A format's module has `render(run) -> str`."""

# Format: (module, what it is). A module is imported only when its format is asked for.
FORMATS = {
    "table": ("table", "for a terminal"),
    "markdown": ("markdown", "the table, for a pull request"),
    "jsonl": ("jsonl", "the record's intact lines"),
    "csv": ("spreadsheet", "a row per case and metric"),
    "gbench": ("gbench", "Google Benchmark's JSON"),
    "junit": ("junit", "for CI systems"),
    "nano": ("nano", "nanoBench's lines"),
    "html": ("html", "one page with plots and listings"),
}
