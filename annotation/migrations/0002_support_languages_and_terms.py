from django.db import migrations, models


def record_the_first_rules(apps, schema_editor):
    """All that was scored so far was read as English, under version 1."""
    scored = apps.get_model("annotation", "Summary").objects.filter(scored=True)
    scored.update(rules_version=1, language="en")


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]

    operations = [
        migrations.AddField("study", "terms", models.JSONField(blank=True, default=list)),
        migrations.AddField("document", "language", models.CharField(blank=True, max_length=20)),
        migrations.AddField("summary", "support", models.FloatField(null=True)),
        migrations.AddField("summary", "rules_version", models.PositiveIntegerField(null=True)),
        migrations.AddField("summary", "language", models.CharField(blank=True, max_length=20)),
        migrations.AddField("summary", "notices", models.JSONField(default=list)),
        migrations.AddField("entity", "support", models.FloatField(null=True)),
        migrations.RunPython(record_the_first_rules, migrations.RunPython.noop),
    ]
