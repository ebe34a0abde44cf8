from dataclasses import fields

from report_gen.cases import Rows
from report_gen.inputs.roles import ROLES
from report_gen.settings.options import OPTIONS

ABOUT_OTHER_COLUMNS = {"features", "protected", "not_protected", "bands", "no_bands"}


def test_every_option_that_names_a_column_has_a_role_and_a_field():
    named = {key for key, option in OPTIONS.items() if option.value == "COL"}
    assert {role.setting for role in ROLES.values()} == named - ABOUT_OTHER_COLUMNS
    assert {role.field for role in ROLES.values()} <= {field.name for field in fields(Rows)}
