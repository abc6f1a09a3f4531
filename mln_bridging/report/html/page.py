"""Putting the page together."""

from jinja2 import Environment

from mln_bridging.evaluation.results import Results

_PAGE = """<!doctype html><meta charset="utf-8"><title>mln-bridging</title>
<ul>{% for name, share in accuracy.items() %}<li>{{ name }}: {{ share }}{% endfor %}</ul>
"""


def render_report(results: Results) -> str:
    return Environment(autoescape=True).from_string(_PAGE).render(accuracy=results.accuracy)
