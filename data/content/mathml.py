"""MathML as TeX."""

import re

from ..nodes import TEXT
from .survey import Survey

_DEEPEST = 60  # levels; what lies deeper is given as its bare text
_GREEK = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma
    sigma tau upsilon varphi chi psi omega"""
_SIGNS = """Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega ϵ epsilon ϕ phi
    ± pm ∓ mp × times ÷ div · cdot ⋅ cdot ∘ circ ≤ leq ≥ geq ≠ neq ≈ approx ≡ equiv ∼ sim ∝ propto ≪ ll ≫ gg
    ∞ infty ∑ sum ∏ prod ∫ int ∬ iint ∮ oint ∂ partial ∇ nabla ∈ in ∉ notin ⊂ subset ⊆ subseteq ∪ cup ∩ cap
    ∅ emptyset ∀ forall ∃ exists ¬ neg ∧ wedge ∨ vee → to ← leftarrow ↔ leftrightarrow ⇒ Rightarrow ↦ mapsto
    ⇔ Leftrightarrow … ldots ⋯ cdots ⟨ langle ⟩ rangle ℏ hbar ⊗ otimes ⊕ oplus ⊥ perp \\ backslash ∣ mid"""
_COMMANDS = {
    **{chr(code): f"\\{name} " for code, name in enumerate(_GREEK.split(), 0x3B1) if name != "o"},
    **{sign: f"\\{name} " for sign, name in zip(_SIGNS.split()[::2], _SIGNS.split()[1::2], strict=True)},
    **{sign: f"\\{sign}" for sign in "{}%$#&_"},
    **dict.fromkeys("\u2061\u2062\u2063\u2064", ""),  # invisible operators
    "−": "-",
    "′": "'",
}
_SYMBOLS = str.maketrans(_COMMANDS)
_FUNCTIONS = re.compile(
    r"(arc)?(sin|cos|tan)|(sin|cos|tan)h|cot|sec|csc|log|ln|exp|lim|max|min|det|gcd|sup|inf"
)
_ACCENTS = {"^": "hat", "ˆ": "hat", "¯": "overline", "‾": "overline", "~": "tilde", "˜": "tilde", "˙": "dot"}
_ACCENTS |= {"¨": "ddot", "→": "vec", "\u20d7": "vec", "⏞": "overbrace"}
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_SCRIPTS = {"msup": "^", "msub": "_", "msubsup": "_^", "mover": "^", "munder": "_", "munderover": "_^"}
_FENCES = (("open", "("), ("close", ")"))
_LIMITS = re.compile(r"\\(sum|prod|i?int|oint|lim|max|min|sup|inf|cup|cap|overbrace\{.*)\s*")


def tex_of(survey: Survey, math: int) -> str:
    """The author's own TeX where the `math` element has it, and else a translation."""
    for row in range(math, survey.end[math]):
        # Captures of version 0.1.0 do not say what an annotation is in.
        if survey.tag[row] == "annotation" and "tex" in survey.attributes[row].get("encoding", "tex").lower():
            return "".join(survey.nodes.text[row : survey.end[row]])
    return survey.get(math, "alttext") or re.sub(r" (?=[^a-zA-Z]|$)(?<!\\ )", "", _tex(survey, math, 0))


def _tex(survey: Survey, row: int, depth: int) -> str:
    tag = survey.tag[row]
    if tag in ("mi", "mn", "mo", "mtext", "ms", TEXT) or depth > _DEEPEST:
        return _token(survey, row)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    children = [child for child in survey.children(row) if survey.tag[child] != TEXT or survey.length[child]]
    inner = [_tex(survey, child, depth + 1) for child in children]
    first, second, *_ = (*inner, "", "")
    match tag:
        case "mfrac" if re.fullmatch(r"0[a-z]*", survey.get(row, "linethickness")):
            return f"{{{first}\\atop {second}}}"
        case "mfrac":
            return f"\\frac{{{first}}}{{{second}}}"
        case "msqrt":
            return f"\\sqrt{{{''.join(inner)}}}"
        case "mroot":
            return f"\\sqrt[{second}]{{{first}}}"
        case "mover" if len(children) == 2 and (accent := _ACCENTS.get(survey.words(children[1]))):
            return f"\\{accent}{{{first}}}"
        case "mover" | "munder" if not _LIMITS.fullmatch(first):
            return f"\\{tag[1:]}set{{{second}}}{{{first}}}"
        case _ if tag in _SCRIPTS:
            scripts = (mark + _group(script) for mark, script in zip(_SCRIPTS[tag], inner[1:], strict=False))
            return (first if first.endswith((")", "]")) else _group(first, r"\d+|")) + "".join(scripts)
        case "mmultiscripts":
            tags = [survey.tag[child] for child in children]
            cut = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
            return _scripts(inner[cut + 1 :], "{}") + first + _scripts(inner[1:cut], "")
        case "mfenced":
            own = survey.attributes[row]
            start, stop = (own.get(name, usual).translate(_SYMBOLS) for name, usual in _FENCES)
            return start + own.get("separators", ",")[:1].join(inner) + stop
        case "mtable":
            return "\\begin{matrix}" + "\\\\".join(inner) + "\\end{matrix}"
        case "mtr" | "mlabeledtr":
            return "&".join(inner[tag == "mlabeledtr" :])
        case "mspace":
            return "\\,"
    return first if tag in ("semantics", "maction") else "".join(inner)


def _token(survey: Survey, row: int) -> str:
    words = survey.words(row)
    if survey.tag[row] in ("mtext", "ms"):
        written = re.sub(r"\s+", "~", "".join(survey.nodes.text[row : survey.end[row]]))
        return (
            "\\text{" + re.sub(r"[{}%$#&_]", r"\\\g<0>", written.replace("\\", "")) + "}" if words else "\\,"
        )
    if _FUNCTIONS.fullmatch(words):
        return f"\\{words} "
    font = _FONTS.get(survey.get(row, "mathvariant"), "mathrm" if len(words) > 1 and words.isalpha() else "")
    return f"\\{font}{{{words.translate(_SYMBOLS)}}}" if font else words.translate(_SYMBOLS)


def _group(tex: str, also: str = "") -> str:
    return tex if re.fullmatch(also + r".|\\[a-zA-Z]+ ", tex) else f"{{{tex}}}"


def _scripts(pairs: list[str], base: str) -> str:
    scripts = "".join("_^"[place % 2] + _group(script) for place, script in enumerate(pairs) if script)
    return base + scripts if scripts else ""
