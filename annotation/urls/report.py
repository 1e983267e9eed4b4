from django.urls import path

from annotation.api import report as report_api
from annotation.api import snapshots as snapshots_api
from annotation.views import detectors, report, report_cells, snapshots

_STUDY = "studies/<slug:slug>/"
_REPORT = f"{_STUDY}report/"

pages = [
    path(_REPORT, report.report, name="report"),
    path(f"{_REPORT}download/", report.report_download, name="report-download"),
    path(f"{_REPORT}plots/<slug:plot>/", report.plot_download, name="report-plot"),
    path(f"{_REPORT}entities/", report_cells.entities, name="report-entities"),
    path(f"{_REPORT}summaries/", report_cells.summaries, name="report-summaries"),
    path(f"{_REPORT}system/", report_cells.system, name="report-system"),
    path(f"{_REPORT}detectors/", detectors.detectors, name="detectors"),
    path(f"{_REPORT}snapshots/", snapshots.snapshots, name="snapshots"),
    path(f"{_REPORT}snapshots/<slug:name>/", snapshots.snapshot_download, name="snapshot"),
]
api = [
    path(_REPORT, report_api.Report.as_view(), name="api-report"),
    path(f"{_REPORT}plots/<slug:plot>/", report_api.Plot.as_view(), name="api-report-plot"),
    path(f"{_STUDY}detectors/", report_api.Detectors.as_view(), name="api-detectors"),
    path(f"{_STUDY}snapshots/", snapshots_api.Snapshots.as_view(), name="api-snapshots"),
    path(
        f"{_STUDY}snapshots/<slug:name>/",
        snapshots_api.SnapshotArchive.as_view(),
        name="api-snapshot",
    ),
]
