"""The release number, which generated files and manifests record."""

VERSION = "0.1.0"
