"""Finding the words of a text, and the stems by which they are compared."""

import re
import unicodedata
from functools import cache, lru_cache

import Stemmer

from campaign.analysis.reading.languages import STEMMER_BY_SCRIPT

HIRAGANA = "\u3040-\u309f"
# Thai, Lao, Myanmar and Khmer: alphabets that are written without spaces.
UNSPACED_ALPHABETS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# Korean has spaces, but joins particles to its words, so it is matched as Chinese and Japanese are.
UNSPACED = (
    f"{UNSPACED_ALPHABETS}{HIRAGANA}\u3005\u30a1-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")

# Latin accents, Hebrew points and Arabic vowel signs are often left out; the vowel signs of Indic scripts never are.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\u0640]")
# "And" before the article, which Snowball's Arabic stemmer leaves on.
_ARABIC_AND = re.compile("^و(?=ال...)")
_LONGEST_CACHED = 40


@cache
def word_pattern() -> re.Pattern[str]:
    """Words of the scripts that part them by spaces. `\\w` alone would cut Hindi or Arabic at every vowel sign."""
    marks = "".join(each for each in map(chr, range(0x300, 0x2000)) if unicodedata.category(each).startswith("M"))
    letters = f"[^\\W_{UNSPACED}]"
    return re.compile(f"{letters}+(?:[{marks}]+{letters}*)*")


def lowered(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower()


def plain(word: str) -> str:
    """A word without its case and accents."""
    return word.lower() if word.isascii() else _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", word).casefold())


def stem(word: str, language: str) -> str:
    """What a word is compared by. `language` is that of the words in Latin letters; others go by their script."""
    return _stem(word, language) if len(word) <= _LONGEST_CACHED else plain(word)


@lru_cache(maxsize=100_000)
def _stem(word: str, language: str) -> str:
    script = unicodedata.name(word[0], "").partition(" ")[0]
    language = STEMMER_BY_SCRIPT.get(script, language)
    # Other languages' endings have accents, which their stemmers look for.
    word = plain(word) if language == "english" else _ARABIC_AND.sub("", lowered(word))
    # A stemmer must not be shared between threads, and is cheap to make.
    return plain(Stemmer.Stemmer(language, 0).stemWord(word))
