from django.db import models

from annotation.models.studies import Study


class Snapshot(models.Model):
    """A study frozen into an archive. It is in the database, so that a backup holds it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="snapshots")
    name = models.SlugField(max_length=100)
    archive = models.BinaryField()
    checksum = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="snapshot_named")]
