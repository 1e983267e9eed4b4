from django.contrib.auth.management.commands import createsuperuser


class Command(createsuperuser.Command):
    username_is_unique = True  # Among accounts, by a constraint that Django's command overlooks.
