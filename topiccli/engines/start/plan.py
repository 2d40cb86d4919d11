"""How many chains vote. Importing this loads no kernel."""

MIXTURE_RUNS = 24
LDA_RUNS = 8
LAYOUT_RUNS = 16
MOST_VOTED_TOPICS = 6000
"""The vote compares each of the voters' topics with every other, so few chains vote on many."""


def runs_for(topics: int, asked: int | None, usual: int = LDA_RUNS) -> int:
    """Return the number of voters. 1 stands for a plain chain, with no vote."""
    runs = min(usual, MOST_VOTED_TOPICS // topics)
    return asked or (runs if runs >= 3 else 1)


def trial_runs(topics: int) -> int:
    """Return how many mixtures go first, to tell whether the documents suit a mixture.

    The share of many topics that one fills varies little from run to run.
    """
    return 4 if topics < 50 else 2
