"""Speed, memory and accuracy, measured outside the tests. docs/figures.md has the results."""
