"""The words that say nothing of a topic's subject, by language, and the language that a topic is written in."""

from collections.abc import Iterable

# Function words, and the phrasing of topics ("find documents that discuss"). Keys are Snowball's names.
_LATIN = {
    "english": """a about after all also an and any anything are as at be been before being between both but by can
        could did do does doing during each for from had has have he her his how i if in including into is it its
        many may me more most much must my no not of on or other our she should so some such than that the their them
        then there these they this those to us was we were what when where whether which while who whom whose why
        will with within would you your s t
        describe describes discuss discusses discussing document documents find identify information looking mention
        provide relevant want""",
    "french": """à au aux avec ce ces cette comment d dans de des du elle en est et été il ils l la le les leur leurs
        mais ne ont ou où par pas pour qu que quel quelle quelles quels qui sa se ses son sont sur un une
        concernant documents informations parlant pertinents trouver trouvez""",
    "german": """als am an auf aus bei das dem den der des die ein eine einem einen einer eines für im in ist mit nach
        nicht oder sich sie sind über und vom von war was welche wer werden wie wird wurde zu zum zur
        berichte berichten dokumente finde finden informationen suche""",
    "spanish": """a al como cómo con cuál de del el en es la las lo los o para por que qué se sobre son su sus un una y
        documentos encontrar información relevantes""",
    "italian": """a ai al alla che come con da dei del dell della delle di e è gli i il in l la le lo nel nella o per
        quale si sono su sul sulla un una documenti informazioni trova""",
    "portuguese": """a ao as à com como da das de do dos e é em foi na nas no nos o os ou para por qual que são se
        sobre um uma documentos encontrar informação""",
    "dutch": """aan als bij dat de die een en het hoe in is met naar niet of op over te van voor wat welke worden zijn
        documenten informatie zoek""",
}
_OTHER_SCRIPTS = """
    а был была были было в во где для до его если за и из или их к как какие какой когда кто ли на не о об от по почему
    при с со у чем что это документы информацию найти
    أن أو إلى التي الذي ان او الى على عن في كيف ما ماذا متى مع من هذا هذه هل هو هي و
    از است این با برای به در را که
    और का कि की के को क्या पर में या यह से है हैं
    את זה מה על של"""

LATIN_STOP_WORDS = {language: frozenset(listed.split()) for language, listed in _LATIN.items()}
OTHER_STOP_WORDS = frozenset(_OTHER_SCRIPTS.split())

# By the first word of a letter's Unicode name.
STEMMER_BY_SCRIPT = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}


def latin_language(words: Iterable[str]) -> str:
    """The language with most function words among these. One alone ("tour de france") is no reason to leave English."""
    distinct = set(words)
    evidence = {language: len(distinct & listed) for language, listed in LATIN_STOP_WORDS.items()}
    best = max(evidence, key=evidence.__getitem__)
    return best if evidence[best] > 1 else "english"
