"""What a run tells people: tables, the HTML report and the closing lines."""
