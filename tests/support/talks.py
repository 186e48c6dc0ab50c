"""Talks that are only queries."""

from shapescope.core.model.talk import TalkStep


def steps(*queries):
    return tuple(map(TalkStep, queries))


def bookmarks_of(study):
    return tuple(step.query for step in study.talk)
