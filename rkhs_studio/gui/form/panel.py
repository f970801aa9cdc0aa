"""The form: a field for each declared parameter."""

import os
from collections.abc import Mapping
from dataclasses import fields
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QMenu, QScrollArea, QWidget

from rkhs_studio.data.held import MissingFile
from rkhs_studio.data.options import Options
from rkhs_studio.data.reading import file_of
from rkhs_studio.errors import InputError
from rkhs_studio.export.contents import Scene
from rkhs_studio.export.lecture import sweep_of
from rkhs_studio.gui.dialogs.preview import PreviewDialog
from rkhs_studio.gui.dialogs.table_editor import TableEditor
from rkhs_studio.gui.form.data import ColumnField, ColumnsField, DataField
from rkhs_studio.gui.form.fields import (
    AUTO,
    ChoiceField,
    Context,
    Field,
    FlagField,
    Line,
    NumberField,
    TextField,
)
from rkhs_studio.gui.form.formula import FormulaField
from rkhs_studio.gui.form.slider import Slider
from rkhs_studio.gui.widgets import column, flat_button, menu_button, row, without_shortcut
from rkhs_studio.gui.worker import tasks
from rkhs_studio.plugin.parameters import Description, Parameter
from rkhs_studio.plugin.result import Result
from rkhs_studio.plugin.sweeps import Sweep, sweeps_of

_FIELDS: dict[str, type[Field]] = {
    "function": FormulaField,
    "formula": FormulaField,
    "kernel": FormulaField,
    "domain": FormulaField,
    "data": DataField,
    "columns": ColumnsField,
    "column": ColumnField,
    "integer": NumberField,
    "number": NumberField,
    "choice": ChoiceField,
    "flag": FlagField,
    "text": TextField,
}
#: The preview edits these, in place of fields of their own.
READING = tuple(field.name for field in fields(Options))


def with_new_table(description: Description, source: object, before: object = None) -> dict[str, Any]:
    """The edit that sets `data`, and clears all that was said about the table `before`, if it is another."""
    if (path := file_of(source)) and _is_file_of(before, path):
        return {"data": source}
    stale = {
        parameter.name: None if parameter.is_optional else parameter.default
        for parameter in description.parameters
        if parameter.kind in ("data", "columns", "column") or parameter.of_data
    }
    return stale | {"data": source}


def _is_file_of(source: object, path: Path) -> bool:
    """A file that a workspace misses is known by its name, in whichever folder it is found."""
    if isinstance(source, MissingFile):
        return source.path.name == path.name
    own = file_of(source)
    return own is not None and "\0" not in str(own) and os.path.realpath(own) == os.path.realpath(path)


def _chosen(parameter: Parameter, given: object, result: Result) -> object:
    """What the studio took for the parameter. A kernel that was given may still leave its width open."""
    if given is None or (isinstance(given, str) and given in ("", AUTO)):
        taken = result.chosen.get(parameter.name, result.values.get(parameter.name))
        return "" if taken is None else taken
    return result.chosen.get(parameter.name) if parameter.kind == "kernel" else None


def _place(parameter: Parameter) -> bool:
    """The table and its columns come first."""
    return parameter.name != "data" and parameter.kind not in ("columns", "column")


class ParameterForm(QScrollArea):
    edited = Signal(object, object)
    #: An edit that sets a table, which is read even if it is the same file as before.
    table_chosen = Signal(object)
    typing_changed = Signal()
    example_chosen = Signal(str)
    reset_wanted = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Parameters")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.fields: dict[str, Field] = {}
        self._lines: list[Line] = []
        self._context = context
        self._description: Description | None = None
        self._values: Mapping[str, Any] = {}
        self._previewed: object = None
        self._has_failed_listing = False
        self._error: InputError | None = None
        self._is_large = context.theme.is_large
        self._scene: Scene | None = None
        self._prepared: set[tuple[str, str]] = set()

    def prepare(self, description: Description, values: Mapping[str, Any]) -> None:
        """Has the formulas of a form that is to come typeset in idle moments. The worker remembers them."""
        for parameter in description.parameters:
            text = values.get(parameter.name, parameter.default)
            is_typeset = parameter.kind in ("function", "formula", "kernel") and isinstance(text, str)
            if is_typeset and (parameter.kind, text) not in self._prepared:
                self._prepared.add((parameter.kind, text))
                self._context.io_worker.submit(tasks.typeset_parameter(parameter, text), can_wait=True)

    def show_state(
        self,
        description: Description | None,
        values: Mapping[str, Any],
        error: InputError | None,
        result: Result | None,
        scene: Scene | None = None,
    ) -> None:
        """A scene narrows its slider to its range, and chooses the controls of a presentation."""
        is_new = description is not self._description or self._is_large != self._context.theme.is_large
        body = self._build(description) if is_new or scene is not self._scene else None
        self._scene = scene
        self._values, self._error = values, error
        for name, field in self.fields.items():
            field.show_value(values[name])
            field.show_error(str(error) if error and error.parameter == name else "")
            field.show_chosen(
                _chosen(field.parameter, values[name], result) if result and not error else None
            )
        self._show_relevant()
        self._list_columns()
        if body:
            self._put_in(body)
        if body and scene and description and (sweep := sweep_of(scene, description)):
            for slider in self._sliders_of(sweep):
                slider.set_scale(sweep.scale)
                slider.show_value(sweep.scale.low if sweep.value is None else sweep.value)

    @property
    def is_typing(self) -> bool:
        return any(line.is_typing for line in self._lines)

    def finish_typing(self) -> None:
        for line in self._lines:
            if line.pause.isActive():
                line.finish()

    def stop_playing(self) -> None:
        for slider in self.findChildren(Slider):
            if slider.play.isChecked():
                slider.stop()

    def play(self, sweep: Sweep) -> None:
        """Starts that slider, or stops it."""
        for slider in filter(Slider.isVisible, self._sliders_of(sweep)):
            slider.play.click()

    def _sliders_of(self, sweep: Sweep) -> list[Slider]:
        field = self.fields.get(sweep.parameter.name)
        return [slider for slider in field.findChildren(Slider) if slider.name == sweep.name] if field else []

    def focus_first_field(self) -> None:
        fields = [field for field in self.fields.values() if field.isVisible()]
        for control in (part for field in fields for part in field.findChildren(QWidget)):
            if control.isVisible() and control.focusPolicy() & Qt.FocusPolicy.TabFocus:
                control.setFocus(Qt.FocusReason.TabFocusReason)
                return

    def event(self, event: QEvent) -> bool:
        """In a presentation it takes no more room than it needs, and leaves the rest to the caption."""
        if event.type() == QEvent.Type.LayoutRequest and self._is_large and (body := self.widget()):
            self.setFixedHeight(min(body.sizeHint().height() + 2, self.window().height() * 11 // 20))
        return super().event(event)

    def sweeps(self) -> list[Sweep]:
        return sweeps_of(self._description, self._values) if self._description else []

    def _build(self, description: Description | None) -> QWidget:
        self._description, self._previewed, self._is_large = description, None, self._context.theme.is_large
        parameters = sorted(description.parameters if description else (), key=_place)
        has_data = "data" in map(attrgetter("name"), parameters)
        self.fields = {
            parameter.name: _FIELDS[parameter.kind](parameter, self._context)
            for parameter in parameters
            if not (has_data and parameter.name in READING)
        }
        for field in self.fields.values():
            field.edited.connect(self.edited)
            if isinstance(field, DataField):
                field.replaced.connect(self._replace_table)
                field.preview_wanted.connect(self.open_preview)
                field.edit_wanted.connect(self._edit_table)
        self._lines = [line for field in self.fields.values() for line in field.findChildren(Line)]
        for line in self._lines:
            line.typing_changed.connect(self.typing_changed)
        body = QWidget()
        menu = QMenu(body)
        for title in description.examples if description else ():
            menu.addAction(without_shortcut(title), partial(self.example_chosen.emit, title))
        examples = menu_button("Examples", menu)
        reset = flat_button("Reset", self.reset_wanted.emit, "Reset the parameters")
        self.more = flat_button("More settings", self._show_relevant)
        self.more.setCheckable(True)
        usual = [field for field in self.fields.values() if not field.parameter.advanced]
        advanced = [field for field in self.fields.values() if field.parameter.advanced]
        body.setLayout(
            column(row(examples, None, reset), *usual, row(self.more, None), *advanced, None, margin=8, gap=6)
        )
        examples.setVisible(not (menu.isEmpty() or self._is_large))
        reset.setVisible(bool(parameters) and not self._is_large)
        self.more.setVisible(bool(advanced) and not self._is_large)
        return body

    def _put_in(self, body: QWidget) -> None:
        """Once it is filled, so that it is laid out once, and without the fields that are hidden."""
        self.setMinimumHeight(0)  # A presentation fixes the height.
        self.setMaximumHeight(body.maximumHeight())
        if old := self.takeWidget():
            old.deleteLater()  # One of its buttons may be what led here.
        self.setWidget(body)

    def _show_relevant(self) -> None:
        for name, field in self.fields.items():
            parameter = field.parameter
            is_wanted = not parameter.advanced or self.more.isChecked()
            if self._is_large and self._scene and self._scene.controls:
                is_wanted = name in self._scene.controls
            elif self._is_large:
                is_wanted = not parameter.advanced and parameter.kind not in ("data", "columns", "column")
            if self._is_large and self._scene:
                is_wanted = is_wanted or name == self._scene.slider.partition(".")[0]
            is_at_fault = self._error is not None and self._error.parameter == name
            field.setVisible((parameter.is_relevant(self._values) and is_wanted) or is_at_fault)

    def _replace_table(self, name: str, source: object) -> None:
        assert self._description
        if name == "data":
            self.table_chosen.emit(with_new_table(self._description, source, self._values["data"]))
        else:
            self.table_chosen.emit({name: source})

    def _edit_table(self, name: str) -> None:
        reading = self._reading() if name == "data" else {}
        editor = TableEditor(self, self._values[name], reading, self._context.io_worker)
        # The editor's CSV has the file's header or none, and nothing else of its layout.
        outdated = [] if editor.is_verbatim else [key for key in reading if key not in ("header", "totals")]
        usual = {key: getattr(Options(), key) for key in outdated}
        editor.accepted.connect(lambda: self.edited.emit(usual | {name: editor.text()}, None))
        editor.open()

    def _reading(self) -> dict[str, Any]:
        return {name: self._values[name] for name in READING if name in self._values}

    def open_preview(self) -> PreviewDialog:
        assert self._description
        dialog = PreviewDialog(self, self._description, self._values, self._context.io_worker)
        dialog.accepted.connect(lambda: self.edited.emit(dialog.edits(), None))
        dialog.open()
        return dialog

    def _list_columns(self) -> None:
        pickers = [field for field in self.fields.values() if isinstance(field, ColumnField | ColumnsField)]
        source, options = self._values.get("data"), self._reading()
        wanted = source, getattr(source, "checksum", None), options
        # A file gets its checksum as it is first read, and has not changed for that.
        is_first_read = self._previewed == (source, None, options) and not self._has_failed_listing
        if not pickers or wanted == self._previewed or is_first_read:
            self._previewed = wanted
            return

        def show(kinds: dict[str, str]) -> None:
            for picker in pickers:
                picker.show_columns(kinds)

        def fail(_: InputError) -> None:
            show({})
            self._has_failed_listing = True

        self._previewed, self._has_failed_listing = wanted, False
        task, worker = tasks.column_kinds(source, options), self._context.io_worker
        worker.submit(task, key="columns", owner=pickers[0], done=show, failed=fail)
