"""Collections: loading them, and what the other steps ask of them."""

from campaign.formats.documents import DocumentText
from campaign.services.collections.catalogue import Stats, list_collections, show, stats
from campaign.services.collections.indexing import Loaded
from campaign.services.collections.job import LoadOptions
from campaign.services.collections.loading import abandon, fill, load
from campaign.services.collections.lookup import display, display_many, find, missing_documents, without_text

__all__ = [
    "DocumentText",
    "LoadOptions",
    "Loaded",
    "Stats",
    "abandon",
    "display",
    "display_many",
    "fill",
    "find",
    "list_collections",
    "load",
    "missing_documents",
    "show",
    "stats",
    "without_text",
]
