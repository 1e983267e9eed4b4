import subprocess
import sys

import pytest

from annotation.actions.demo import load_demo
from annotation.models import User

VISIT_EVERY_TAB = """
import re, sys, django
django.setup()
from django.test import Client
from annotation.models import User

client = Client(SERVER_NAME="localhost")
client.force_login(User.objects.get(username="owner"), "django.contrib.auth.backends.ModelBackend")
tabs = set(re.findall('href="(/studies/demo/[^"]*)"', client.get("/studies/demo/").text))
assert len(tabs) > 10 and all(client.get(tab).status_code == 200 for tab in tabs)
assert client.post("/studies/demo/runs/", {"preset": "paper"}).status_code == 302
work = client.post("/api/v1/studies/demo/assignments/next/", {}, "application/json")
assert work.status_code == 200
print(sorted({"torch", "transformers", "flair"} & set(sys.modules)))
"""


@pytest.mark.once
def test_web_process_never_imports_a_model_library(shared_site):
    User.objects.create(username="owner", is_superuser=True)
    load_demo()
    variables = {**shared_site.env, "DJANGO_SETTINGS_MODULE": "annotation.settings"}
    result = subprocess.run(
        [sys.executable, "-c", VISIT_EVERY_TAB], env=variables, capture_output=True, text=True
    )
    assert result.stdout == "[]\n", result.stderr
