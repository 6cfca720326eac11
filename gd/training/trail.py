"""A record that stays within a fixed size, however long the run."""


class Trail[Item]:
    """Keeps every item until it is full, then every second one, then every fourth, and so on."""

    def __init__(self, capacity: int) -> None:
        self.capacity = max(capacity, 2)
        self.kept: list[Item] = []
        self._offered, self._stride = 0, 1

    def offer(self, item: Item) -> None:
        if self._offered % self._stride == 0:
            self.kept.append(item)
            if len(self.kept) > self.capacity:
                self.kept, self._stride = self.kept[::2], 2 * self._stride
        self._offered += 1
