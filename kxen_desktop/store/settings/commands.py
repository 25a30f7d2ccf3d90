"""These settings say what a confined command may do."""

from pydantic import ConfigDict, Field, StrictBool

from kxen_desktop.store.base.records import Record

PROJECT_FILE = ".agents/sandbox.toml"  # kxen would refuse a new table in the project's config.


class CommandSettings(Record):
    """This is the table `[commands]` of the user's own `config.toml`."""

    sandbox: StrictBool = True
    network: StrictBool = False
    writable: list[str] = Field(default_factory=list)
    hidden: list[str] = Field(default_factory=list)


class ProjectRestrictions(Record):
    """A project can only take away, so these count even where it is not trusted."""

    model_config = ConfigDict(extra="forbid")

    no_network: StrictBool = False
    read_only: list[str] = Field(default_factory=list, max_length=200)
    hidden: list[str] = Field(default_factory=list, max_length=200)
