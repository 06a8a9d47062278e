"""The report that the Python functions return."""

from foldcheck.campaign.results import Report
from foldcheck.report.summary import summary_text
from foldcheck.report.terminal import finding_text


class PrintedReport(Report):
    """`print` shows it as the command line would."""

    def __str__(self) -> str:
        return "\n".join([*map(finding_text, self.findings), summary_text(self)]).rstrip()
