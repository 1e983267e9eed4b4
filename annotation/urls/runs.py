from django.urls import path

from annotation.api import runs as runs_api
from annotation.views import runs
from annotation.views.explorer.page import explorer

_STUDY = "studies/<slug:slug>/"
_RUNS = f"{_STUDY}runs/"
_RUN = f"{_RUNS}<int:number>/"
_DOCUMENT = f"{_RUN}documents/<int:document_id>/"

pages = [
    path(_RUNS, runs.runs, name="runs"),
    path(f"{_RUNS}workers/", runs.workers, name="workers"),
    path(_RUN, runs.run, name="run"),
    path(f"{_RUN}cancel/", runs.cancel, name="cancel-run"),
    path(f"{_RUN}retry/", runs.retry, name="retry-run"),
    path(_DOCUMENT, explorer, name="candidates"),
]
api = [
    path(_RUNS, runs_api.Runs.as_view(), name="api-runs"),
    path(_RUN, runs_api.OneRun.as_view(), name="api-run"),
    path(f"{_RUN}cancel/", runs_api.Cancel.as_view(), name="api-cancel-run"),
    path(f"{_RUN}retry/", runs_api.Retry.as_view(), name="api-retry-run"),
    path(f"{_RUN}documents/", runs_api.RunDocuments.as_view(), name="api-run-documents"),
    path(_DOCUMENT, runs_api.Candidates.as_view(), name="api-candidates"),
    path(f"{_STUDY}presets/", runs_api.Presets.as_view(), name="api-presets"),
    path(f"{_STUDY}workers/", runs_api.Workers.as_view(), name="api-workers"),
]
