import uuid

import numpy as np
import pyarrow as pa
import pytest

from report_gen.inputs.parse.ranking import ranked

ALPHABETS = "0123456789", "ab", "0123456789abcdef-", " 9zñ€\x01", "\0a"


@pytest.mark.parametrize("longest", [1, 4, 12, 60])
@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("prefix", ["", "Customer "])
def test_identifiers_are_ranked_as_their_bytes_sort(alphabet, longest, prefix):
    random = np.random.default_rng(longest)
    drawn = (random.integers(len(alphabet), size=n) for n in random.integers(longest + 1, size=300))
    texts = [prefix + "".join(alphabet[i] for i in places).rstrip("\0") for places in drawn]
    found = ranked(pa.chunked_array([texts[:7], [], texts[7:]], pa.string()))
    assert found.texts.to_pylist() == sorted(set(texts), key=str.encode)
    assert found.texts.take(found.codes).to_pylist() == texts


def test_later_rows_may_have_other_characters_and_lengths():
    texts = [*map(str, range(40_000)), "A", "", "-1000000"]
    found = ranked(pa.chunked_array([texts]))
    assert found.texts.to_pylist() == sorted(texts)
    assert found.texts.take(found.codes).to_pylist() == texts


@pytest.mark.parametrize("alike", [0, 0.05, 0.9])
@pytest.mark.parametrize("others", [[], ["", "n/a"]])
def test_uuids_that_differ_only_at_their_end_stay_apart(alike, others):
    random = np.random.default_rng(0)
    uuids = [str(uuid.UUID(bytes=random.bytes(16))) for _ in range(500)]
    twins = [text[:-1] + end for text in uuids[: int(500 * alike)] for end in "0f"]
    texts = random.choice(uuids + twins + others, 4000).tolist()
    found = ranked(pa.chunked_array([texts[:1500], texts[1500:]]).slice(3))
    assert found.texts.to_pylist() == sorted(set(texts[3:]))
    assert found.texts.take(found.codes).to_pylist() == texts[3:]
