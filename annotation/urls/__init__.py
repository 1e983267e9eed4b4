"""Routes. Each area lists its `pages` and its `api`."""

from django.urls import include, path

from annotation.urls import accounts, data, report, runs, samples, workbench

_AREAS = (accounts, data, runs, samples, workbench, report)

urlpatterns = [
    *(route for area in _AREAS for route in area.pages),
    path("api/v1/", include([route for area in _AREAS for route in area.api])),
]

handler400 = "annotation.views.errors.bad_request"
handler403 = "annotation.views.errors.forbidden"
handler404 = "annotation.views.errors.not_found"
handler500 = "annotation.views.errors.server_error"
