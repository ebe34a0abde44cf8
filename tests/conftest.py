import logging

import pytest


@pytest.fixture(autouse=True)
def no_complaint_from_the_renderer(request):
    """A spoilt page is only logged, so that fails any test which does not read the log itself."""
    messages = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: messages.append(record.getMessage())
    logging.getLogger("report_gen").addHandler(handler)
    yield
    logging.getLogger("report_gen").removeHandler(handler)
    if "caplog" not in request.fixturenames:
        assert not [text for text in messages if text.startswith("While drawing the PDF")]
