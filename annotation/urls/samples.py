from django.urls import path

from annotation.api import samples as samples_api
from annotation.views import samples

_SAMPLES = "studies/<slug:slug>/samples/"

pages = [
    path(_SAMPLES, samples.samples, name="samples"),
    path(f"{_SAMPLES}<int:number>/take-back/", samples.take_back, name="take-back-sample"),
]
api = [
    path(_SAMPLES, samples_api.Samples.as_view(), name="api-samples"),
    path(f"{_SAMPLES}preview/", samples_api.SamplePreview.as_view(), name="api-sample-preview"),
    path(f"{_SAMPLES}<int:number>/", samples_api.OneSample.as_view(), name="api-sample"),
]
