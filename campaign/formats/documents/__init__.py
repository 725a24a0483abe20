"""Document collections in every dialect, from files, folders and archives."""

from campaign.formats.documents.reader import Document, read_documents
from campaign.formats.documents.record import DocumentText, ReadOptions
from campaign.formats.documents.sources import is_broken

__all__ = ["Document", "DocumentText", "ReadOptions", "is_broken", "read_documents"]
