"""Suggesting a multilingual network for texts that are not English."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from ...errors import ShapescopeError
from ...media.text.words import words
from ...model.collection import Collection
from ...model.study import Study
from ...wording import listed

_SAMPLE_TEXTS = 40
_SAMPLE_CHARACTERS = 2000
_TELLING_SHARE = 0.12  # of running words; a language's own stop words are a quarter or more


def is_foreign(texts: Iterable[str]) -> bool:
    """Return whether the texts are in a language other than English. Code is in none."""
    from bm25s import stopwords

    counts = Counter(word for text in texts for word in words(text[:_SAMPLE_CHARACTERS]))
    english = sum(counts[word] for word in stopwords.STOPWORDS_EN)
    lists = [each for name, each in vars(stopwords).items() if name.startswith("STOPWORDS_")]
    others = [set(each) - set(stopwords.STOPWORDS_EN_PLUS) for each in lists]
    stopped = max(sum(counts[word] for word in each if len(word) > 1) for each in others)
    accented = sum(count for word, count in counts.items() if not word.isascii())
    enough = _TELLING_SHARE * counts.total()
    return english < enough <= max(stopped, accented)


def suggested_network(collection: Collection) -> str | None:
    """Return the multilingual network's name if the texts are not English. It reads a few."""
    if not (collection.medium and collection.takes_texts):
        return None
    sample = []
    for row in range(0, len(collection), len(collection) // _SAMPLE_TEXTS + 1):
        with suppress(ShapescopeError):
            sample.append(collection.load(row).text)
    offered = (name for name, each in collection.medium.networks.items() if not each.english_only)
    return next(offered, None) if is_foreign(sample) else None


def language_notes(study: Study) -> list[str]:
    """Return a note if the texts are not English, and the study's networks know only that."""
    if not (medium := study.collection.medium):
        return []
    models = {
        space.name: medium.model_of(recipe.extractor) for space, recipe in study.extracted.items()
    }
    english = {each.model for each in medium.networks.values() if each.english_only}
    misfits = [name for name, model in models.items() if model in english]
    better = suggested_network(study.collection) if misfits else None
    if not better or medium.model_of(better) in models.values():
        return []
    return [
        f"The texts do not look English, which is all that {listed(misfits)} can read well; "
        f"add the descriptor '{better}'."
    ]
