"""Settings, declared once for the command line, `audit.toml`, Python and the docs."""

from report_gen.settings.loading import load_settings, today
from report_gen.settings.mail import Mail
from report_gen.settings.options import FORMATS, Settings, Sizes
from report_gen.settings.rules import Rule, Waiver
from report_gen.settings.wording import Noun, Nouns, Translation

__all__ = [
    "FORMATS",
    "Mail",
    "Noun",
    "Nouns",
    "Rule",
    "Settings",
    "Sizes",
    "Translation",
    "Waiver",
    "load_settings",
    "today",
]
