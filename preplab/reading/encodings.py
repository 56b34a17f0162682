"""Which encoding a text file has, and whether it is text at all."""

import re

import chardet
from chardet.registry import lookup_encoding

from preplab.reading.options import Note
from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
ENCODINGS = (*UNICODE, "cp1252", "cp1251", "cp932", "gb18030", "cp949")
# A letter with an accent among plain ones, or a sign such as `£` or `°`.
LONE_ACCENT = re.compile(
    rb"(?<![\x80-\xff])(?:[\x80\xa0-\xbf]|(?<=[A-Za-z])[\xc0-\xff]|[\xc0-\xff](?=[a-z]))"
    rb"(?![\x80-\xff])"
)
OTHER_FORMATS = re.compile(
    r'(?i)\s*(?:<\?xml|<!doctype|<html|<table|%PDF|\{\\rtf|(?:\[\s*)?\{\s*")'
)
CONTROL_CODES = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
NO_TABLE = (
    "PrepLab reads delimited text (also in .gz or .zip) and, unpacked, Excel, Parquet, "
    "JSON records, ARFF, Stata and SPSS."
)


def detect_encoding(evidence: bytes, trained: str | None) -> str:
    """A recipe's older encoding stands in for the others, which a short file cannot tell apart."""
    if trained and not lookup_encoding(trained):
        return trained  # chardet cannot weigh an encoding that it does not know.
    older = trained if trained and lookup_encoding(trained) not in UNICODE else None
    legacy = [older] if older else ["cp1252"] if _is_latin(evidence) else ENCODINGS[len(UNICODE) :]
    found = chardet.detect(
        evidence,
        include_encodings=("ascii", *UNICODE, *legacy),
        no_match_encoding=older or "cp1252",
        max_bytes=len(evidence) or 1,
        compat_names=False,
    )["encoding"]
    if found is None:
        raise PrepError(f"This file is not text, so it holds no table. {NO_TABLE}")
    return "utf-8" if found == "ascii" else found


def _is_latin(evidence: bytes) -> bool:
    """chardet can take a few accents for Cyrillic or Japanese, whose letters come in runs."""
    if evidence.isascii():
        return False
    return len(LONE_ACCENT.findall(evidence)) > 0.7 * len(re.findall(rb"[\x80-\xff]+", evidence))


def encoding_note(text: str, encoding: str) -> Note:
    """Older encodings carry no mark, so the user gets a word to judge the guess by."""
    word = re.search(r"[A-Za-z]{0,20}[^\x00-\x7f][^\x00-\x40|]{0,20}", text)
    example = f", which gives {quote(word[0])}" if word else ""
    odd = encoding != "cp1252" or re.search(r"[^\x00-\x7f]{3}", text) is not None
    return Note(
        f"Read the text as {encoding}{example}. If that looks wrong, set the encoding.", odd
    )


def refuse_other_formats(start: str) -> None:
    if OTHER_FORMATS.match(start):
        raise PrepError(f"This looks like HTML, XML, PDF or packed JSON. {NO_TABLE}")
    if "\x00" in start or len(CONTROL_CODES.findall(start)) > len(start) / 50:
        raise PrepError(
            "This file holds NUL bytes or control codes: it is binary, "
            "damaged or in another encoding. " + NO_TABLE
        )
