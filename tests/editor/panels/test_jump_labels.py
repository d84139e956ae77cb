from itertools import pairwise

import numpy as np
import pytest

from weldline.editor.panels.plots.jump_labels import jump_texts, place_labels

TEXTS = jump_texts("a", 12, 13.4, 24.7)


def tags_for(lines):
    return place_labels(lines, [TEXTS] * len(lines), lambda text: 6 * len(text), (0, 420))


@pytest.mark.parametrize(
    ("lines", "wording"), [([400], 0), ([190, 230], 0), ([140, 280], 1), ([100, 200, 300], 2)]
)
def test_labels_say_as_much_as_fits_between_the_lines(lines, wording):
    tags = tags_for(lines)
    assert [tag.text for tag in tags] == [TEXTS[wording]] * len(lines)
    assert not any(tag.left < x < tag.right for tag in tags for x in lines)


def test_in_a_crowd_the_first_is_labelled_and_no_labels_touch():
    tags = tags_for(np.random.default_rng(0).uniform(0, 420, 12).tolist())
    spans = sorted((tag.left, tag.right) for tag in tags)
    assert tags[0].jump == 0 and spans[0][0] >= 0 and spans[-1][1] <= 420
    assert all(before[1] < after[0] for before, after in pairwise(spans))
