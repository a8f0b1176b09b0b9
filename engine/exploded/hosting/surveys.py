"""What a host needs to make surveys, and to answer from them."""

from exploded.surveys import file, lens, own_text
from exploded.surveys.examples import Example
from exploded.surveys.lens import LensCheck
from exploded.surveys.making import blank, count_tokens, own_bytes, surveying
from exploded.surveys.passages import LENGTH, Text, stretches
from exploded.surveys.survey import Reading, SurveyedHead, SurveyedUnit

__all__ = [
    "LENGTH",
    "Example",
    "LensCheck",
    "Reading",
    "SurveyedHead",
    "SurveyedUnit",
    "Text",
    "blank",
    "count_tokens",
    "file",
    "lens",
    "own_bytes",
    "own_text",
    "stretches",
    "surveying",
]
