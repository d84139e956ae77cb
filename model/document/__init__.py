"""The open file, its undo history, and what is kept of it for recovery."""

from .document import ChangedOnDiskError, Document, backup_of

__all__ = ["ChangedOnDiskError", "Document", "backup_of"]
