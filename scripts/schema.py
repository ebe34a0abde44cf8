"""Write the JSON Schema of audit.json, from the types that write it: python scripts/schema.py"""

import json
from pathlib import Path

import msgspec

from report_gen.results.audit import FORMAT, Audit

PATH = Path(__file__).parents[1] / "docs" / "audit.schema.json"


def schema_text():
    schema = msgspec.json.schema(Audit)
    types = schema["$defs"]
    types["Audit"]["properties"]["format"] = {"enum": list(range(1, FORMAT + 1))}
    types["Audit"]["required"].insert(0, "format")
    header = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"report-gen audit.json, format {FORMAT}",
    }
    return json.dumps(header | schema, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    PATH.write_text(schema_text(), encoding="utf-8")
