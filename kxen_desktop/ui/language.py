"""This module sets the window's language, with its dates and numbers.

A screen takes its words when it is built, so a change of language needs a new window.
"""

from functools import partial

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from kxen_desktop.assets import resource
from kxen_desktop.language import CONTEXT, use_translation
from kxen_desktop.store.settings.preferences import Language

NAMES: dict[Language, str] = {"en": "English", "zh_CN": "简体中文"}  # Each in itself.


def resolve(choice: Language, system_languages: list[str]) -> Language:
    """Return the language.

    For "system", it is the first of the user's languages that there is a translation for.
    """
    if choice != "system":
        return choice
    first = next((it[:2] for it in system_languages if it[:2] in ("en", "zh")), "en")
    return "zh_CN" if first == "zh" else "en"


def language_for(choice: Language) -> Language:
    return resolve(choice, QLocale.system().uiLanguages())


def install_language(choice: Language) -> None:
    app, system = QCoreApplication.instance(), QLocale.system()
    assert app is not None
    language = language_for(choice)
    for earlier in app.findChildren(QTranslator):
        app.removeTranslator(earlier)
        earlier.setParent(None)
    if language != "en":
        qts_own = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        for name, folder in (("qtbase", qts_own), ("kxen", str(resource("translations")))):
            translator = QTranslator(app)
            if translator.load(f"{name}_{language}", folder):
                app.installTranslator(translator)
    use_translation(str if language == "en" else partial(app.translate, CONTEXT))
    # Someone who reads English on a German system keeps German dates and numbers.
    is_systems = (system.language() == QLocale.Language.Chinese) == (language == "zh_CN")
    QLocale.setDefault(system if is_systems else QLocale(language))
