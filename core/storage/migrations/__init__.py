"""Manifests of earlier formats, as those of the next. No array is read or changed."""
