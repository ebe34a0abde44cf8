"""Mistakes in the options are answered before anything heavy is loaded."""

from report_gen.errors import SettingsError
from report_gen.pipeline.sources import Sources
from report_gen.settings import Settings
from report_gen.settings.loading import check_for_audit, missing_option


def check_settings(sources: Sources, settings: Settings) -> None:
    if missing := missing_option(settings):
        from report_gen.inputs.suggest.guessing import suggestion

        option, message = missing
        raise SettingsError(f"{message}\n{suggestion(sources.data, settings, option)}".strip())
    check_for_audit(settings)
