"""Generated texts whose words tell their class."""

import numpy as np

LATIN = "abcdefghijklmnopqrstuvwxyz"
CHINESE = "".join(map(chr, range(0x4E00, 0x5000)))
THAI = "".join(map(chr, range(0xE01, 0xE2F)))


def topic_texts(rows, classes, seed=0, letters=LATIN, space=" "):
    """Each text has three of its class's ten words among six of a hundred common ones."""
    random = np.random.default_rng(seed)
    length = 5 if len(letters) < 100 else 2
    words = np.array(["".join(random.choice(list(letters), length)) for _ in range(100 + 10 * classes)])
    labels = random.permutation(rows) % classes
    own = 100 + 10 * labels[:, None] + random.integers(10, size=(rows, 3))
    chosen = random.permuted(np.hstack([own, random.integers(100, size=(rows, 6))]), axis=1)
    return [space.join(row) for row in words[chosen]], labels
