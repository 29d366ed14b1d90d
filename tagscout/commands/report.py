"""Write output/report.html."""

lazy from tagscout.report.document import make_report
lazy from tagscout.report.results import list_outdated_languages


def main() -> None:
    make_report(list_outdated_languages())
