"""This module asks before a credential source is read."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from kxen_desktop.engine.models.key_consent import Source
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.dialogs import message_box

translate = QCoreApplication.translate


def ask_consent(
    context: AppContext, parent: QWidget, source: Source, then: Callable[[], object]
) -> None:
    """Ask for consent, and call `then` once the key is saved.

    Enter says no, and Escape says nothing.
    """
    if source.tool:
        what = translate(
            "Consent",
            "The file {place}, which belongs to {tool}, is read once, "
            "and only its {field} is taken.",
        )
    else:
        what = translate("Consent", "The environment variable {place} is read once.")
    where = translate(
        "Consent",
        "The key is stored in {file} as the account “{account}”, and is sent to {provider} only. "
        "You can revoke this in Settings.",
    )
    provider = context.engine.models.provider_name(source.provider)
    if len(context.engine.models.builtin[source.provider].regions) > 1:
        where += " " + translate(
            "Consent", "Until you save another region, that is its server in China."
        )
    text = f"{what}\n\n{where}".format(
        place=source.place,
        tool=source.tool,
        field=source.field,
        account=source.account,
        provider=provider,
        file=context.root.settings.credentials.path,
    )
    box = message_box(
        parent, translate("Consent", "Use the key in {place}?").format(place=source.place), text
    )
    roles = QMessageBox.ButtonRole
    yes = box.addButton(translate("Consent", "Read and Use It"), roles.YesRole)
    no = box.addButton(translate("Consent", "No"), roles.NoRole)
    box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.setDefaultButton(no)
    consent, save = context.engine.consent, context.tasks.save
    yes.clicked.connect(
        lambda: save(partial(consent.agree, source), owner=parent, done=lambda _: then())
    )
    no.clicked.connect(lambda: save(partial(consent.refuse, source)))
    box.open()
