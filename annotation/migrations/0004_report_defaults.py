from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0003_imported_names")]

    operations = [
        migrations.AddField("study", "report_defaults", models.JSONField(blank=True, default=dict)),
    ]
