"""The changes of one `edit`, and the topic numbers that follow from them."""

from msgspec import Struct


class Edits(Struct, frozen=True, omit_defaults=True):
    """All numbers are the parent's. Equal requests are equal values, however they were typed."""

    merges: list[list[int]]
    splits: list[int]
    drops: list[int]
    words: list[str]  # to drop, as the model spells them
    names: dict[int, str]
    theme_names: dict[int, str] = {}

    @property
    def renumbers(self) -> bool:
        return bool(self.merges or self.splits or self.drops)

    @property
    def needs_text(self) -> bool:
        return self.renumbers or bool(self.words)

    def sources(self, topics: int) -> list[list[int]]:
        """Return, for each new topic, the old ones that it is made of.

        A topic keeps its number if that still exists. A freed number goes to the second half of a
        split, or else to one of the last topics, so that no others move.
        """
        groups = {topic: [topic] for topic in range(topics) if topic not in self.drops}
        for first, *others in self.merges:
            groups[first] += [groups.pop(other)[0] for other in others]
        size = len(groups) + len(self.splits)
        homeless = [[topic] for topic in self.splits] + [groups[k] for k in groups if k >= size]
        return [groups[number] if number in groups else homeless.pop(0) for number in range(size)]

    def number(self, topic: int, topics: int) -> int:
        """Return the new number of an old topic, or of its larger half."""
        sources = self.sources(topics)
        if topic < len(sources) and topic in sources[topic]:
            return topic
        return next(number for number, group in enumerate(sources) if topic in group)
