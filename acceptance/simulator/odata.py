"""The parts of OData that Graph and ARM share: string literals, $filter and paging."""

import re

from simulator.azure import Azure
from simulator.messages import Request, Response, refusal
from simulator.store import Document
from simulator.switches import Switch

EMPTY_FIRST_PAGE = Switch("empty_first_page")
CASE_SENSITIVE_FILTERS = Switch("case_sensitive_filters")

LITERAL = "'(?:[^']|'')*'"
COMPARISON = re.compile(rf"(\w+) eq ({LITERAL})")


def text_of(literal: str) -> str:
    return literal[1:-1].replace("''", "'")


def filtered(azure: Azure, request: Request, items: list[Document]) -> list[Document]:
    """Applies a $filter made of `field eq 'text'`, joined all by `and` or all by `or`."""
    expression = request.query.get("$filter")
    if expression is None:
        return items
    shape = COMPARISON.sub("?", expression)
    if not re.fullmatch(r"\?( and \?)*|\?( or \?)*", shape):
        raise refusal(400, "BadRequest", "Invalid filter clause.")
    fold = str if azure.is_on(CASE_SENSITIVE_FILTERS) else str.lower
    wanted = [(field, fold(text_of(text))) for field, text in COMPARISON.findall(expression)]
    combine = any if " or " in shape else all
    return [
        item
        for item in items
        if combine(fold(_field(item, field)) == text for field, text in wanted)
    ]


def page(azure: Azure, request: Request, items: list[Document], link_name: str) -> Response:
    if azure.is_on(EMPTY_FIRST_PAGE) and "$skiptoken" not in request.query:
        return Response(200, {"value": [], link_name: request.url_with({"$skiptoken": "0"})})
    start = int(request.query.get("$skiptoken", 0))
    end = start + min(azure.page_size, int(request.query.get("$top", azure.page_size)))
    more = {link_name: request.url_with({"$skiptoken": str(end)})} if end < len(items) else {}
    return Response(200, {"value": items[start:end]} | more)


def _field(item: Document, name: str) -> str:
    return str(item.get("properties", {}).get(name) or item.get(name) or "")
