"""What was called saved outlives `kill -9` of the database, and of the site."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from annotation.actions.tokens import create_token
from annotation.backups.saving import back_up
from annotation.models import Change, Label
from tests.support.cast import add_item
from tests.support.site import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


class Saver:
    """An annotator who changes one label again and again, as fast as the site answers."""

    def __init__(self, site, study, user):
        self.entity = add_item(study).summary.entities.first().pk
        self.url = f"{site.url}/api/v1/studies/{study.slug}/assignments/"
        self.headers = {"Authorization": f"Bearer {create_token(user, 'test')}"}
        self.acknowledged = []

    def send(self, method, path, body):
        return requests.request(
            method, self.url + path, json=body, headers=self.headers, timeout=60
        )

    def save(self):
        """Until a save is acknowledged, the next is the same again, as on the labelling page."""
        version = len(self.acknowledged)
        content = {"origin": "exact", "usage": "correct", "note": f"Save {version}"}
        edit = {"entity": self.entity, "version": version, "content": content}
        response = self.send("PATCH", f"{self.assignment}/", {"labels": [edit]})
        if response.status_code == 200:
            self.acknowledged.append(content["note"])
        return response

    def save_through(self, crash):
        """Gives the first reply that is no acknowledgement."""
        self.assignment = self.send("POST", "next/", {}).json()["assignment"]["id"]

        def save_until_refused():
            while (response := self.save()).status_code == 200:
                pass
            return response

        with ThreadPoolExecutor(1) as pool:
            refusal = pool.submit(save_until_refused)
            try:
                wait_for(lambda: len(self.acknowledged) > 20 or refusal.done(), "some saves")
            finally:
                crash()
        assert len(self.acknowledged) > 20, refusal.exception() or refusal.result().text
        return refusal.result()


@pytest.mark.once
def test_saves_outlive_postgresql_and_the_site_recovers_by_itself(
    site, own_postgresql, study, cast
):
    def history():
        notes = "SELECT content ->> 'note' FROM annotation_change ORDER BY version"
        return [note for (note,) in own_postgresql.query(notes)]

    saver = Saver(site, study, cast.a1)
    site.env["NEHR_DATABASE_URL"] = own_postgresql.url
    site.nehr("restore", back_up(site.home / "start.gz").path)
    server = site.up("--no-worker")

    for refusal in (saver.save_through(own_postgresql.kill), saver.save()):
        assert refusal.status_code == 503
        assert "this was not saved" in refusal.json()["error"]["message"]
    assert not site.answers()
    own_postgresql.start()

    # The save that was cut off may be stored too: only its reply may have been lost.
    assert history()[: len(saver.acknowledged)] == saver.acknowledged
    assert [saver.save().status_code for _ in range(20)] == [200] * 20  # On each of its threads.
    assert history() == saver.acknowledged
    assert own_postgresql.query("SELECT note FROM annotation_label") == [(saver.acknowledged[-1],)]
    assert site.answers()
    assert "Traceback" not in server.log.read_text()


def test_saves_outlive_the_site(shared_site, study, cast):
    def history():
        return [change.content["note"] for change in Change.objects.order_by("version")]

    saver = Saver(shared_site, study, cast.a1)
    server = shared_site.up("--no-worker")

    with pytest.raises(requests.RequestException):
        saver.save_through(server.kill)
    server.wait()

    assert history()[: len(saver.acknowledged)] == saver.acknowledged
    shared_site.up("--no-worker")
    assert saver.save().status_code == 200
    assert history() == saver.acknowledged
    assert Label.objects.get().note == saver.acknowledged[-1]
