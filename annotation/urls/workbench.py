from django.urls import URLPattern, path

from annotation.api.workbench import adjudication, assignments, practice

_STUDY = "studies/<slug:slug>"

pages: list[URLPattern] = []

api = [
    path(f"{_STUDY}/{route}/", view.as_view(), name=f"api-{name}")
    for route, view, name in (
        ("assignments", assignments.Assignments, "assignments"),
        ("assignments/next", assignments.NextAssignment, "next-assignment"),
        ("assignments/progress", assignments.OwnProgress, "progress"),
        ("assignments/<int:pk>", assignments.OneAssignment, "assignment"),
        ("assignments/<int:pk>/evidence", assignments.AssignmentEvidence, "assignment-evidence"),
        ("practice", practice.Practice, "practice"),
        ("disputes", adjudication.Disputes, "disputes"),
        ("disputes/accept-majorities", adjudication.Majorities, "accept-majorities"),
        ("items/<int:pk>", adjudication.OneDocket, "item"),
        ("items/<int:pk>/evidence", adjudication.DocketEvidence, "item-evidence"),
    )
]
