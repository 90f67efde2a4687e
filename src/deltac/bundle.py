"""Where the workflow's files are: inside an installed package, or at the top of a checkout."""

from deltac.fingerprint import PACKAGE

ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
