from django.urls import path

from annotation.api import documents as documents_api
from annotation.api import exports as exports_api
from annotation.api import imports as imports_api
from annotation.views import documents, exports, uploads

_STUDY = "studies/<slug:slug>/"

pages = [
    path(f"{_STUDY}data/", documents.data, name="data"),
    path(f"{_STUDY}data/<int:document_id>/", documents.document, name="document"),
    path(f"{_STUDY}data/uploads/<uuid:token>/", uploads.upload, name="upload"),
    path(f"{_STUDY}export/", exports.export, name="export"),
    path(f"{_STUDY}export/download/", exports.download, name="download-export"),
]
api = [
    path(f"{_STUDY}imports/", imports_api.Imports.as_view(), name="api-imports"),
    path(
        f"{_STUDY}imports/preview/", imports_api.ImportPreview.as_view(), name="api-import-preview"
    ),
    path(f"{_STUDY}documents/", documents_api.Documents.as_view(), name="api-documents"),
    path(f"{_STUDY}summaries/", documents_api.Summaries.as_view(), name="api-summaries"),
    path(f"{_STUDY}export/", exports_api.Export.as_view(), name="api-export"),
]
