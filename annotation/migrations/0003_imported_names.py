"""Imported names move into their studies, and exposures from items to summaries."""

import django.contrib.auth.validators
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import migrations, models
from django.db.models import OuterRef, Q, Subquery

WORK = [
    ("Assignment", "annotator", "item__study"),
    ("Mark", "annotator", "summary__study"),
    ("TextReview", "annotator", "summary__study"),
    ("Verdict", "adjudicator", "entity__summary__study"),
]


def move_imported_names(apps, schema_editor):
    """Work was imported if its author is no member, and never saved anything in that study."""

    def rows(model):
        return apps.get_model("annotation", model).objects

    authors = {p for model, *fields in WORK for p in rows(model).values_list(*fields).distinct()}
    authors -= set(rows("Membership").values_list("user", "study"))
    authors -= set(rows("Change").values_list("author", "summary__study").distinct())
    for user_id, study in sorted(pair for pair in authors if pair[0]):
        user = rows("User").get(pk=user_id)
        imported = rows("User").create(
            study_id=study,
            username=user.username,
            first_name=user.first_name,
            is_simulated=user.is_simulated,
            password=make_password(None),
        )
        for model, author, where in WORK:
            rows(model).filter(**{author: user, where: study}).update(**{author: imported})
    # The accounts that imports made, which would keep their names from the real people.
    unused = dict.fromkeys(["study", "last_login", "memberships", "tokens", "changes"])
    rows("User").filter(password__startswith="!", is_superuser=False, **unused).delete()


def move_exposures(apps, schema_editor):
    """Adds the two other traces of having seen answers: a flagged assignment, and a verdict."""

    def rows(model):
        return apps.get_model("annotation", model).objects

    exposures = rows("Exposure")
    summary = rows("Item").filter(pk=OuterRef("item")).values("summary")
    exposures.update(summary=Subquery(summary))
    seen = {
        *rows("Assignment").filter(saw_others=True).values_list("item__summary", "annotator"),
        *rows("Verdict").values_list("entity__summary", "adjudicator"),
        *rows("Change").filter(subject__startswith="verdict:").values_list("summary", "author"),
    } - set(exposures.values_list("summary", "user"))
    accounts = set(rows("User").filter(study=None).values_list("pk", flat=True))
    exposures.bulk_create(
        exposures.model(summary_id=summary, user_id=user)
        for summary, user in seen
        if user in accounts
    )
    schema_editor.connection.check_constraints()  # PostgreSQL alters no table with checks pending.


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_support_languages_and_terms")]

    operations = [
        migrations.AlterModelTable("reading", "annotation_reading"),
        migrations.RenameModel("Reading", "TextReview"),
        migrations.AlterModelManagers("user", []),
        migrations.AlterField(
            "user",
            "username",
            models.CharField(
                max_length=150,
                validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
            ),
        ),
        migrations.AddField(
            "user",
            "study",
            models.ForeignKey(
                "annotation.study", models.CASCADE, null=True, related_name="imported_names"
            ),
        ),
        migrations.AddField(
            "user",
            "linked_to",
            models.ForeignKey(
                settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+"
            ),
        ),
        migrations.AddConstraint(
            "user",
            models.UniqueConstraint(fields=["username"], condition=Q(study=None), name="own_name"),
        ),
        migrations.AddConstraint(
            "user", models.UniqueConstraint(fields=["study", "username"], name="name_imported_once")
        ),
        migrations.RemoveConstraint("exposure", "exposed_once"),
        migrations.AlterField(
            "exposure", "item", models.ForeignKey("annotation.item", models.CASCADE, null=True)
        ),
        migrations.AddField(
            "exposure",
            "summary",
            models.ForeignKey("annotation.summary", models.CASCADE, null=True),
        ),
        migrations.RunPython(move_imported_names),
        migrations.RunPython(move_exposures),
        migrations.RemoveField("exposure", "item"),
        migrations.AlterField(
            "exposure",
            "summary",
            models.ForeignKey("annotation.summary", models.CASCADE, related_name="exposures"),
        ),
        migrations.AddConstraint(
            "exposure", models.UniqueConstraint(fields=["summary", "user"], name="exposed_once")
        ),
    ]
