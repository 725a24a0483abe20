"""An installation's settings: `campaign.toml` in the current folder, overridden by `CAMPAIGN_*` variables."""

import tomllib

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, TomlConfigSettingsSource

from campaign.errors import InputError, Problem

FILE_NAME = "campaign.toml"


class Settings(BaseSettings):
    """Each setting is explained in `config.example.toml`."""

    model_config = SettingsConfigDict(env_prefix="CAMPAIGN_", toml_file=FILE_NAME, env_ignore_empty=True)

    database_url: str = "sqlite:///campaign.db"
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: int = Field(default=2, ge=1)
    public_url: str | None = None
    proxies: int = Field(default=0, ge=0)
    max_upload_mb: int = Field(default=512, ge=1)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)


def load_settings() -> Settings:
    try:
        return Settings()
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"This is not TOML in UTF-8: {error}", "See config.example.toml", FILE_NAME) from error
    except ValidationError as error:
        raise refusal(error, f"Correct it in {FILE_NAME} or in its CAMPAIGN_* variable") from error


def refusal(error: ValidationError, remedy: str = "") -> InputError:
    """Pydantic's findings as our own error; each problem's kind is the setting's name."""
    problems = []
    for found in error.errors():
        name = str(found["loc"][0]) if found["loc"] else "settings"
        said = "There is no such setting" if found["type"] == "extra_forbidden" else found["msg"]
        said = said.removeprefix("Value error, ")
        problems.append(Problem(name, f"{name}: {said}" if found["loc"] else said, remedy))
    return InputError.of(problems)
