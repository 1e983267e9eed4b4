from django.urls import path

from annotation.api.workbench import adjudication, assignments, practice
from annotation.api.workbench import team as team_api
from annotation.views import guidelines, team, workbench

_STUDY = "studies/<slug:slug>"

pages = [
    path(f"{_STUDY}/label/", workbench.label, name="label"),
    path(f"{_STUDY}/guidelines/practice/", workbench.practice, name="practice"),
    path(f"{_STUDY}/adjudicate/", workbench.adjudicate, name="adjudicate"),
    path(f"{_STUDY}/guidelines/", guidelines.guidelines, name="guidelines"),
    path(f"{_STUDY}/guidelines/edit/", guidelines.edit_guidelines, name="edit-guidelines"),
    path(f"{_STUDY}/team/", team.team, name="team"),
    path(f"{_STUDY}/team/checks/", team.checks, name="checks"),
]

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
        ("items/<int:pk>", adjudication.OneItemReview, "item"),
        ("items/<int:pk>/evidence", adjudication.ItemEvidence, "item-evidence"),
        ("guidelines", team_api.Guidelines, "guidelines"),
        ("team", team_api.Team, "team"),
        ("known-items", team_api.KnownItems, "known-items"),
        ("known-items/<int:pk>", team_api.OneKnownItem, "known-item"),
    )
]
