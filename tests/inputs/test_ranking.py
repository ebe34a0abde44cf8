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
