from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.urls import URLPattern, path

pages = [
    path(p, login_not_required(lambda request, **k: HttpResponse("ok")), name=n)
    for p, n in [
        ("", "home"),
        ("healthz", "health"),
        ("sign-in/", "sign-in"),
        ("sign-out/", "sign-out"),
        ("account/", "account"),
        ("studies/<slug:slug>/", "study"),
    ]
]
api: list[URLPattern] = []
