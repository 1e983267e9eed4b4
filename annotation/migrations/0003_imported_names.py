from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_support_languages_and_terms")]

    operations = [
        migrations.AlterModelTable(name="reading", table="annotation_reading"),
        migrations.RenameModel(old_name="Reading", new_name="TextReview"),
    ]
