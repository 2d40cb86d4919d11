"""How many chains vote. Importing this loads no kernel."""

PILOT_RUNS, MIXTURE_RUNS, LDA_RUNS = 4, 24, 8
MOST_VOTED_TOPICS = 6000
"""The vote compares each of the voters' topics with every other, so few chains vote on many."""


def runs_for(topics: int, asked: int | None, usual: int = LDA_RUNS) -> int:
    """1 is a plain chain, with no vote."""
    runs = min(usual, MOST_VOTED_TOPICS // topics)
    return asked or (runs if runs >= 3 else 1)
