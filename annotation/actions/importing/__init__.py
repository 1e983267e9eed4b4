"""The steps of `imports`, each on a batch of records, inside its one transaction."""
