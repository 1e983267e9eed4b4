"""What annotators and adjudicators do: assignments, labels, marks, verdicts and practice."""
