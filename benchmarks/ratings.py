"""A report on 300 agents and a million games."""

import shutil
from pathlib import Path

from benchmarks.large_event import store_large_event
from benchmarks.measure import arguments, outflank, run, scratch

options = arguments(__doc__, keep=Path())
kept = options.keep.absolute()
with scratch():
    store_large_event()
    report, page = run(outflank("report", "--json")), run(outflank("report", "--html", "page.html"))
    print(
        f"{report.json['games']:,} games rated in {report.seconds:.1f} s and {max(report.megabytes):.0f} MB"
    )
    print(f"with the page: {page.seconds:.1f} s; it has {Path('page.html').stat().st_size / 1e6:.1f} MB")
    if kept.suffix == ".html":
        shutil.copy("page.html", kept)
