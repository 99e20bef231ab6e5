"""Sums of money in a text, and what the words around each make of it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

_CODES = """AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR JPY KRW KWD MXN
    MYR NGN NOK NZD PHP PKR PLN RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"""
_SIGNS = """EUR € Euro|GBP £|USD $ US$|CAD C$ CA$ CDN$|AUD A$ AU$|NZD NZ$|HKD HK$|SGD S$|MXN MX$|TWD NT$
    |BRL R$|JPY ¥ ￥ 円|CNY 元 RMB|KRW ₩ 원|INR ₹ Rs. Rs|RUB ₽ руб. руб|UAH ₴ грн|PLN zł|CZK Kč|HUF Ft
    |TRY ₺ TL|ILS ₪|VND ₫ đ|THB ฿|PHP ₱|NGN ₦|CHF Fr.|RON lei|IDR Rp|MYR RM|BGN лв."""
_CURRENCIES: dict[str, str | None] = {code: code for code in _CODES.split()} | {"kr.": None, "kr": None}
_CURRENCIES |= {sign: line.split()[0] for line in _SIGNS.split("|") for sign in line.split()[1:]}
_CURRENCIES |= {f"{code}$": code for code in _CODES.split() if code.endswith("D")}
# Signs that several countries share, by the country or the language of the page.
_LOCAL = {
    "$": {"ca": "CAD", "au": "AUD", "nz": "NZD", "mx": "MXN", "sg": "SGD", "hk": "HKD", "tw": "TWD"}
    | {"ar": "ARS", "cl": "CLP"},
    "¥": {"cn": "CNY", "zh": "CNY"},
    "元": {"tw": "TWD", "hk": "HKD"},
    "kr": {"se": "SEK", "sv": "SEK", "dk": "DKK", "da": "DKK", "no": "NOK", "nb": "NOK", "is": "ISK"},
    "Rs": {"pk": "PKR", "lk": "LKR", "np": "NPR"},
}
_SIGN = "|".join(
    ("(?<![A-Za-z])" if sign[0].isalpha() else "")
    + re.escape(sign).replace(r"\$", r"\s?\$" if len(sign) > 2 else r"\$")
    + ("(?![A-Za-zà-я])" if sign[-1].isalpha() else "")
    for sign in sorted(_CURRENCIES, key=len, reverse=True)
)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_WHOLE = r"\d{1,3}(?:(?:,\d\d){1,3},\d{3}|(?:[.,'’]\d{3}){1,4}|(?: \d{3}){1,3})(?!\d)|\d{1,12}"
_CENTS = (
    rf"\t?[.,]\t?\d\d(?!\d)|[.,]\d{{1,3}}|[.,]?[{_RAISED}]{{2}}|\^\([.,]\d\d\)"
    r"|[.,:][-–—]{1,2}(?!\d)"
)
_NUMBER = rf"(?:{_WHOLE})(?:{_CENTS})?"
# A tab stands between two nodes of a line. A sign between two numbers goes with the one that it fits.
_SUM = re.compile(
    rf"(?P<before>{_SIGN})\s?(?P<first>{_NUMBER})(?:\s?(?P<code>{'|'.join(_CODES.split())})\b(?!\s?\d))?"
    rf"|(?<![\d.,])(?P<euros>\d{{1,6}})€(?P<cents>[\d{_RAISED}]{{2}})(?![\d.,])"
    rf"|(?<![\d.,])(?P<last>{_NUMBER})(?:[ \t]?|\n(?=\S{{1,3}}$))(?P<after>{_SIGN})"
    rf"(?!\d|(?:(?<=[$£¥₹])[ \t]\d[\d.,]*+|[ \t]\d[\d.,]*[.,]\d\d\b)(?![ \t]?(?:{_SIGN})))",
    re.MULTILINE,
)

_DELIVERY = (
    r"ship|deliver|postage|p&p|versand|liefer|porto|livraison|env[ií]o"
    r"|spedizione|verzend|frete|送料|运费|包邮"
)
_FREE = re.compile(r"free|frei|kostenlos|gratu?i|offert|無料|包邮|免", re.I)
_CARRIAGE = re.compile(_DELIVERY, re.I)
_LIMIT = re.compile(
    r"(\b(over|above|spend|orders?( of)?|über|dès|desde|más de|sopra|oltre|boven"
    r"|acima de|min\w*\.?( order)?)|满|>)\W*$",
    re.I,
)
_FROM = re.compile(r"\b(from|ab|on|for|partir de|da|vanaf|superiores a)\W*$", re.I)
_FEE_BEFORE = re.compile(
    r"(\b(sav(e|ings?)( up to)?|spar(e|en)( sie)?|ersparnis|[ée]conomisez|ahorra|discount|rabatt"
    r"|coupon|deposit|pfand|zzgl\.?|plus)[:\s]*|(^|\s)(\+\s?|[-−]))$",
    re.I,
)
_FEE_AFTER = re.compile(
    rf" ?(off\b|discount|coupon|rabatt|gespart|sparen|pfand|deposit|cash ?back"
    r"|(m|b|tr)illion|mio\b|bn\b|lakh|crore|以上"
    rf"|(for |de |di )?({_DELIVERY})\w*(?<!frei)\b(?!\W*(free|gratu?i|offert|incl|in \d)))|[kmb]\b",
    re.I,
)
_FORMER = re.compile(
    r"\b(was|list( price)?|rrp|msrp|m\.r\.p|uvp|statt|vorher|antes|au lieu de|reg(ular)?\.?( price)?"
    r"|(old|original) price|originally|compare at)[.:\s]*$|原价\W*$",
    re.I,
)
_RATE_BEFORE = re.compile(r"(=|\(|\bor( \d+ ?x)?|\d ?x|\b(payments|instal+ments) of|grundpreis:?)\s*$", re.I)
_RATE_AFTER = re.compile(r"[\s*]*(/|(per|pro|par|je|a month|monthly|mtl)\b)", re.I)
_SENTENCE = re.compile(r"([^\W\d]+ ){3}\0( [^\W\d]+){3}")  # around the place of a sum
_CLAUSE = re.compile(r"[\n|·•]")
_CONTEXT = 60  # characters each way

Sense = Literal["price", "former", "rate", "other"]


class Sum(NamedTuple):
    start: int
    stop: int
    amount: float
    currency: str | None  # ISO 4217
    sense: Sense  # a rate is by weight or by month; other sums are fees, savings and limits


def places_of(url: str, language: str) -> list[str]:
    """What tells whose dollars or crowns a page means: its country, and then its language."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        host = ""
    tongue, *rest = language.lower().split("-")
    # "ar" and "ca" are countries here, and not Arabic and Catalan.
    return [host.rpartition(".")[2], *rest, *([] if tongue in _LOCAL["$"] else [tongue])]


def sums(text: str, places: list[str]) -> Iterator[Sum]:
    matches = list(_SUM.finditer(text))
    for index, match in enumerate(matches):
        start, stop = match.span()
        since = matches[index - 1].end() if index else 0
        until = matches[index + 1].start() if index + 1 < len(matches) else len(text)
        before = _CLAUSE.split(text[max(since, start - _CONTEXT) : start])[-1]
        after = _CLAUSE.split(text[stop : min(until, stop + _CONTEXT)])[0]
        number = match["first"] or match["last"] or f"{match['euros']},{match['cents']}"
        sign = "".join((match["code"] or match["before"] or match["after"] or "€").split())
        local = _LOCAL.get(sign.replace("￥", "¥").rstrip("."), {})
        currency = next((local[place] for place in places if place in local), _CURRENCIES.get(sign, "USD"))
        yield Sum(start, stop, amount_of(number), currency, _sense(before, after))


def amount_of(number: str) -> float:
    """A mark before exactly three digits parts thousands, unless another mark or a zero stands before it."""
    number = re.sub(rf"[.,]?([{_RAISED}]{{2}})", r".\1", number)
    number = re.sub(r"[\s'’^()]|[.,:][-–—]+$", "", number).translate(str.maketrans(_RAISED, "0123456789"))
    *groups, last = re.split(r"[.,]", number)
    if groups and (len(last) != 3 or groups == ["0"] or ("." in number and "," in number)):
        return float(f"{''.join(groups)}.{last}")
    return float("".join(groups) + last)


def _sense(before: str, after: str) -> Sense:
    if _CARRIAGE.search(before) and (not _FREE.search(before) or _FROM.search(before)):
        return "other"
    free_after = _CARRIAGE.search(own := after.partition("\t")[0]) and _FREE.search(own)
    if _LIMIT.search(before) or (free_after and _FROM.search(before) and own.strip()[:1].isalpha()):
        return "other"
    if _FEE_BEFORE.search(before) or _FEE_AFTER.match(after):
        return "other"
    if _FORMER.search(before):
        return "former"
    if _RATE_BEFORE.search(before) or _RATE_AFTER.match(after):
        return "rate"
    return "other" if _SENTENCE.search(f"{before}\0{after}") else "price"
