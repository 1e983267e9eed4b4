"""What annotators and adjudicators are shown, and how their team is getting on."""
