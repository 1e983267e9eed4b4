"""An annotator and an adjudicator at the API, as the pages would use it."""

from datetime import timedelta

from django.utils import timezone

from annotation.models import Assignment
from tests.support.cast import client_of


def said(words, **details):
    """The content of an answer like "exact correct" or "unsure"."""
    if " " not in words:
        return {"status": words, **details}
    return dict(zip(["origin", "usage"], words.split(), strict=True), **details)


def let_holds_run_out():
    past = timezone.now() - timedelta(seconds=1)
    Assignment.objects.filter(state="held").update(held_until=past)


class Person:
    def __init__(self, user, slug="ferries"):
        self.client, self.api = client_of(user), f"/api/v1/studies/{slug}/"

    def call(self, method, path, data=None, expect=200):
        response = getattr(self.client, method)(self.api + path, data)
        assert response.status_code == expect, response.content
        return response.json() if response.content else None


class Annotator(Person):
    def next(self, *besides):
        return self.call("post", "assignments/next/", {"besides": besides})["assignment"]

    def reload(self, view):
        return self.call("get", f"assignments/{view['id']}/")

    def save(self, view, expect=200, **work):
        return self.call("patch", f"assignments/{view['id']}/", work, expect)

    def label(self, view, words, version=0, entity=0, expect=200, **details):
        content = words and said(words, **details)
        edit = {"entity": view["entities"][entity]["id"], "version": version, "content": content}
        return self.save(view, expect, labels=[edit])

    def finish(self, view, words="exact correct", **work):
        edits = [
            {"entity": entity["id"], "version": 0, "content": said(words)}
            for entity in view["entities"]
        ]
        return self.save(view, labels=edits, state="done", **work)

    def work_through(self):
        """The views in the order in which they came."""
        views = []
        while view := self.next():
            assert self.finish(view)["state"] == "done"
            views.append(view)
        return views


class Adjudicator(Person):
    def listed(self, **filters):
        return [dispute["text"] for dispute in self.call("get", "disputes/", filters)["results"]]

    def review(self, item, **options):
        return self.call("get", f"items/{item.pk}/", options)

    def rule(self, item, text, words, version=0, expect=204, **more):
        entity = item.summary.entities.get(text=text)
        edit = {"entity": entity.pk, "version": version, "content": words and said(words), **more}
        return self.call("patch", f"items/{item.pk}/", {"verdicts": [edit]}, expect)
