"""Downloading the files of a public data set that a folder lacks."""

from collections.abc import Iterator
from pathlib import Path

import pooch
from requests import HTTPError

from bfd.data.catalogue import Original, PublicSet
from bfd.errors import BfdError

TIMEOUT_SECONDS = 60


def fetch(
    public: PublicSet, root: Path, mirror: str | None = None, progress: bool = False
) -> Iterator[Path]:
    """Download each file without a usable copy under `root`, and yield where it was put.

    A `mirror` is the address of a folder that has the files under their catalogue names. A file
    that the server lacks or has changed is reported after the others; a lost connection at once.
    """
    if mirror and not mirror.startswith(("http://", "https://")):
        raise BfdError(f"the mirror must start with http:// or https://, unlike {mirror!r}")
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=progress, timeout=TIMEOUT_SECONDS)
    survey, failures = public.survey(root), []
    for original in [*survey.missing, *survey.refused]:
        url = f"{mirror.rstrip('/')}/{original.file}" if mirror else original.url
        target = _free_path(root.expanduser(), original)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            pooch.retrieve(url, original.sha256, target.name, target.parent, downloader=downloader)
        except OSError as error:  # the errors of requests included
            failures.append(f"{url} could not be downloaded to {target}: {error}")
            if not isinstance(error, HTTPError):
                break
        except ValueError:
            failures.append(f"{url} fails its checksum, and was not kept")
        else:
            yield target
    if failures:
        advice = "Run the command again to continue, or give another address with --mirror."
        raise BfdError("\n".join([*failures, advice]))


def _free_path(root: Path, original: Original) -> Path:
    """A user's file of the same name stays; the download is found beside it by its hash."""
    usual = root / original.file
    beside = usual.with_stem(f"{usual.stem}.published")
    for path in (usual, beside):
        if not path.exists():
            return path
    raise BfdError(f"{usual} and {beside} are in the way, and neither is usable; move one")
