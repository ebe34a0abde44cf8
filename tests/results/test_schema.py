import json

import jsonschema
import pytest

import report_gen
from scripts.schema import schema_text
from tests.analyses.test_search import OPTIONS, blind_to_the_new, customers


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(schema_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.fixture
def written():
    result = report_gen.audit(
        customers(blind_to_the_new, 6000),
        groups=["contract"],
        challenger="signal",
        require=[{"metric": "recall", "at_least": 0.8, "each": "contract", "relative_to": "best"}],
        waive=[{"finding": "weak-spot", "reason": "New", "by": "Risk", "expires": "2099-01-01"}],
        **OPTIONS,
    )
    return json.loads(result.audit.to_json())


def test_what_is_written_fits_the_schema(validator, written):
    assert written["search"]["spots"]
    validator.validate(written)


def test_the_schema_refuses_another_format_and_an_unknown_status(validator, written):
    written["estimates"] = []
    assert not validator.is_valid(written | {"format": 99})
    written["findings"][0]["status"] = "fine"
    assert not validator.is_valid(written)
