"""Lists the plugins that loaded and those that failed, and turns them on and off."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from rkhs_studio.gui.dialogs.base import Dialog
from rkhs_studio.gui.widgets import label, tip
from rkhs_studio.plugin.registry import registry


class PluginsDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Plugins", "Apply")
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setWordWrap(True)
        self.list.setAccessibleName("Plugins")
        self.list.setHeaderLabels(["Plugin", "Package", "State"])
        self.items: dict[str, QTreeWidgetItem] = {}
        for plugin in registry().plugins:
            state = f"Failed: {plugin.failure}" if plugin.failure else "Loaded" if plugin.is_on else "Off"
            self.items[plugin.name] = item = QTreeWidgetItem(self.list, [plugin.name, plugin.package, state])
            is_off = plugin.name in registry().choice[1]
            item.setCheckState(0, Qt.CheckState.Unchecked if is_off else Qt.CheckState.Checked)
            item.setToolTip(2, tip(state))
        for index in range(2):
            self.list.setColumnWidth(index, 150)
        hint = "A topic that is turned off keeps its settings."
        if registry().choice[0]:
            hint = f"Only the built-in topics load, as the studio was started with --built-in-only. {hint}"
        self.lay_out(self.list, label(hint, "muted", wraps=True))
        self.resize(720, 320)

    def turned_off(self) -> list[str]:
        return [name for name, item in self.items.items() if item.checkState(0) == Qt.CheckState.Unchecked]
