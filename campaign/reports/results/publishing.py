"""A release together with its static site."""

from pathlib import Path

from campaign.errors import StateError
from campaign.progress import Progress, silent
from campaign.reports.results import folders
from campaign.reports.results.site import site_files
from campaign.services.context import Context
from campaign.services.results import releases
from campaign.services.results.releases import Prepared, Request
from campaign.services.results.views import Results


def write_site(results: Results, folder: Path, progress: Progress = silent) -> None:
    """The site of a release that is already made."""
    if results.release is None:
        raise StateError("A site is made of a release, not of the current grades", "Publish the track")
    with folders.staged(folder, site_files(results, progress), public=results.is_public):
        pass


def publish(
    ctx: Context, track: str, request: Request, site: Path | None = None, progress: Progress = silent
) -> Prepared:
    """The site is built before the release is stored, so a failure of either leaves neither."""
    if site is None:
        return releases.publish(ctx, track, request, progress)
    prepared = releases.prepare(ctx, track, request, progress)
    with folders.staged(site, site_files(prepared.results, progress), public=prepared.results.is_public):
        releases.commit(ctx, prepared)
    return prepared
