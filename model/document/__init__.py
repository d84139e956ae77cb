"""The open file, its undo history, and what is kept of it for recovery."""

from ..storage import backup_of
from .document import ChangedOnDiskError, Document

__all__ = ["ChangedOnDiskError", "Document", "backup_of"]
