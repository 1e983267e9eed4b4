"""This code with one more migration, as a later release would have."""

import os

_SETTINGS = """
from annotation.settings import *
MIGRATION_MODULES = {"annotation": "later_migrations"}
"""
_PACKAGE = """
import annotation.migrations
__path__ += annotation.migrations.__path__
"""
# It changes the schema and the data, and can't be reversed.
_MIGRATION = """
import pkgutil
import annotation.migrations
from django.db import migrations, models

LAST = max(module.name for module in pkgutil.iter_modules(annotation.migrations.__path__))

class Migration(migrations.Migration):
    dependencies = [("annotation", LAST)]
    operations = [
        migrations.AddField("study", "former_title", models.TextField(null=True)),
        migrations.RunSQL("UPDATE annotation_study SET former_title = title, title = 'Upgraded'"),
    ]
"""


def later_release(site):
    """Returns the option that makes one of the site's commands run as that release."""
    folder = site.home / "later"
    (folder / "later_migrations").mkdir(parents=True)
    (folder / "later_settings.py").write_text(_SETTINGS)
    (folder / "later_migrations" / "__init__.py").write_text(_PACKAGE)
    (folder / "later_migrations" / "9999_later.py").write_text(_MIGRATION)
    site.env["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(folder), site.env.get("PYTHONPATH")])
    )
    return "--settings=later_settings"
