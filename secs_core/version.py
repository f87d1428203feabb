"""The release. The package's metadata, `secs --version` and saved sweeps all read it here."""

__version__ = "0.4.0"
