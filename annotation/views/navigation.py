"""The tabs above a study's pages."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from annotation.models import Role

_TABS = (
    ("study", "Overview", tuple(Role)),
    ("data", "Data", (Role.ADMIN,)),
    ("runs", "Runs", (Role.RESEARCHER,)),
    ("samples", "Samples", (Role.ADMIN,)),
    ("team", "Team", (Role.ADMIN,)),
    ("label", "Label", (Role.ANNOTATOR,)),
    ("adjudicate", "Adjudicate", (Role.ADJUDICATOR,)),
    ("report", "Report", (Role.RESEARCHER,)),
    ("export", "Export", (Role.RESEARCHER,)),
    ("guidelines", "Guidelines", tuple(Role)),
    ("settings", "Settings", (Role.ADMIN,)),
)


def study_navigation(request: HttpRequest) -> dict[str, Any]:
    member = getattr(request, "member", None)
    if member is None:
        return {}
    slug = member.study.slug
    links = [(title, reverse(to, args=[slug])) for to, title, roles in _TABS if member.may(*roles)]
    current = max((url for _, url in links if request.path.startswith(url)), key=len, default="")
    return {
        "member": member,
        "study": member.study,
        "tabs": [{"title": title, "url": url, "current": url == current} for title, url in links],
    }
