"""Goes through the scenes and what each reveals, and takes a presentation's keys."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractSlider, QApplication, QWidget

from rkhs_studio.export.contents import SIDE, VERDICT, ProofStep, Scene
from rkhs_studio.export.lecture import Beat, beats_of, statement_of, steps_of, sweep_of
from rkhs_studio.gui.plotting.widget import PlotWidget
from rkhs_studio.gui.runner import State
from rkhs_studio.gui.workbench import Workbench
from rkhs_studio.plugin.registry import registry

KEYS_IN_WORDS = (
    "→ next   ← back   E edit   P play   R restore   V verdict   D derivation   F one plot   S side   "
    "B blank   H keys   Esc leave"
)
_Key = Qt.Key
#: Stands for a scene's last beat, which is known only with its result.
_LAST = 10**6


class Presenter(QObject):
    """Without a scene, the result's derivation is what there is to reveal."""

    changed = Signal()

    def __init__(self, window: Workbench) -> None:
        super().__init__(window)
        self._window, self._work = window, window.work
        self._at, self._is_deriving, self._experiment = 0, False, self._work.current
        self.is_presenting = False
        #: What the step in hand lights up.
        self.lights: list[str] = []
        self._blank = QWidget(window, styleSheet="background: black")
        self._blank.hide()
        # These work wherever the focus is. Sliders and lists would take them otherwise.
        self._clicker = [
            QShortcut(QKeySequence(key), window, partial(self._press, act))
            for key, act in ((_Key.Key_PageDown, self.advance), (_Key.Key_PageUp, self.go_back))
        ]
        for shortcut in self._clicker:
            shortcut.setEnabled(False)
        window.stage.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._work.scene_shown.connect(self._start_scene)
        self._work.scenes_changed.connect(self.changed)
        window.runner.precomputed.changed.connect(self._prepare)
        window.caption.next.clicked.connect(self.advance)
        window.caption.back.clicked.connect(self.go_back)
        window.caption.leave.clicked.connect(lambda: self.present(False))
        window.scene_list.chosen.connect(self.show_scene)
        window.stage.verdict.reveal_wanted.connect(self._reveal)

    @property
    def scene(self) -> Scene:
        if (scene := self._work.scene) and not self._is_deriving:
            return scene
        name, description = self._work.current or "", self._window.runner.description
        if scene:
            return Scene(scene.name, name, self._work.parameters[name], derivation=True)
        title, summary = (description.title, description.summary) if description else ("", "")
        return Scene(title, name, self._work.parameters.get(name, {}), caption=summary, derivation=True)

    @property
    def is_at_start(self) -> bool:
        return self._at == 0

    def _course(self) -> tuple[list[ProofStep], list[Beat], int]:
        """The steps, the beats, and the place of the one in hand."""
        scene, runner, state = self.scene, self._window.runner, self._window.freshness.shown
        steps = steps_of(scene, None if state.is_out_of_date else runner.result, runner.description)
        if scene.derivation and state.is_out_of_date:  # It holds the place, so that no press skips a proof.
            is_coming = state in (State.COMPUTING, State.TYPING)
            steps.append(ProofStep(text="Computing…" if is_coming else "There is no result to derive."))
        beats = beats_of(scene, len(steps))
        return steps, beats, min(self._at, len(beats) - 1)

    def follow(self) -> None:
        """Brings the caption, the lights and the panels in line with the work."""
        window, work = self._window, self._work
        if work.current != self._experiment:
            self._at, self._is_deriving, self._experiment = 0, False, work.current
        steps, beats, at = self._course()
        self.lights = beats[at].lights(steps)
        number = f"{work.place + 1} / {len(work.scenes)}   " if work.scene and work.place is not None else ""
        dots = (
            "●" * (at + 1) + "○" * (len(beats) - at - 1) if len(beats) <= 10 else f"{at + 1} of {len(beats)}"
        )
        window.caption.show_scene(self.scene, steps, beats[at], number + (dots if len(beats) > 1 else ""))
        window.docks.show_side(SIDE not in work.screen.hidden)

    def _prepare(self) -> None:
        """Has the scenes' words typeset from the next scene on, and their proofs as the results come."""
        runner, scenes, first = self._window.runner, self._work.scenes, (self._work.place or 0) + 1
        words, proofs = [], []
        for scene in scenes[first:] + scenes[:first]:
            job = runner.precomputed.answer(scene.experiment, scene.parameters)
            steps = steps_of(scene, job.result if job else None, runner.descriptions.get(scene.experiment))
            words += [scene.caption, statement_of(scene).text, scene.question, scene.answer]
            proofs += [step.text for step in steps]
            if description := runner.descriptions.get(scene.experiment):
                self._window.form.prepare(description, scene.parameters)
        self._window.caption.prepare(words + proofs)

    def show_scene(self, place: int) -> None:
        if not 0 <= place < len(self._work.scenes):
            return
        scene = self._work.scenes[place]
        if scene.experiment in registry().entries:
            self._window.form.stop_playing()
            self._work.show_scene(place)
        else:
            self._work.place, self._at = place, _LAST  # So that the next press goes past it.
            self._work.scenes_changed.emit()
            self._window.status.say(f"No plugin here offers {scene.experiment}, for '{scene.name}'.")

    def _start_scene(self) -> None:
        self._at, self._is_deriving = 0, False
        if scene := self._work.scene:
            self._window.docks.bring_forward("Caption")
            if VERDICT in scene.screen.hidden:  # A workspace may have been saved after the answer.
                self.hide_verdict(True)
        self._rest_focus()
        self.changed.emit()

    def turn(self, step: int) -> None:
        """To the start of another scene."""
        self.show_scene(0 if self._work.place is None else self._work.place + step)

    def advance(self) -> None:
        _, beats, at = self._course()
        if VERDICT in self._work.screen.hidden and beats[at].has_verdict:
            self.hide_verdict(False)
        elif at + 1 < len(beats):
            self._go_to(at + 1)
        elif self._work.scenes and self._work.place != len(self._work.scenes) - 1:
            self.turn(1)
        else:
            self._window.status.say(
                "This is the end. Esc leaves." if self.is_presenting else "This is the end."
            )

    def go_back(self) -> None:
        if at := self._course()[2]:
            self._go_to(at - 1)
        elif self._is_deriving:
            self.toggle_derivation()
        elif self._work.place:
            self.turn(-1)
            self._go_to(_LAST)

    def _go_to(self, at: int) -> None:
        self._at = at
        _, beats, at = self._course()
        self._window.docks.bring_forward("Caption")
        self._rest_focus()
        self.hide_verdict(not beats[at].has_verdict)

    def _reveal(self) -> None:
        _, beats, at = self._course()
        if beats[at].has_verdict:
            self.hide_verdict(False)
        else:
            self.advance()

    def toggle_derivation(self) -> None:
        """The proof for what is in the form now, in place of the scene's words."""
        self._is_deriving = not self._is_deriving
        self._go_to(int(self._is_deriving))

    def hide_verdict(self, is_hidden: bool) -> None:
        self._hide(VERDICT, is_hidden)

    def _hide(self, part: str, is_hidden: bool) -> None:
        screen = self._work.screen
        screen.hidden = [other for other in screen.hidden if other != part] + ([part] if is_hidden else [])
        self.restage()

    def _toggle(self, part: str) -> None:
        self._hide(part, part not in self._work.screen.hidden)

    def restage(self) -> None:
        self._work.screen_changed.emit()
        self.changed.emit()

    def fill_screen(self) -> None:
        if (board := self._window.board) and board.plots:
            board.toggle_filling(board.foremost())

    def _play(self) -> None:
        description = self._window.runner.description
        if description and (
            sweep := sweep_of(replace(self.scene, parameters=self._window.runner.parameters), description)
        ):
            self._window.form.play(sweep)

    def _switch_entry(self, place: int) -> None:
        if (board := self._window.board) and board.plots:
            board.plot(board.foremost()).legend.toggle(place)

    def present(self, is_on: bool) -> None:
        window, work = self._window, self._work
        window.commands["Presentation mode"].setChecked(is_on)
        work.finish_edits()  # The form is built anew.
        self.is_presenting = is_on
        self._blank.hide()
        for shortcut in self._clicker:
            shortcut.setEnabled(is_on)
        window.docks.present(is_on)
        if is_on and work.scenes and not work.scene:
            self.show_scene(work.place or 0)
        elif work.scene:
            window.docks.bring_forward("Caption")
        if is_on and window.windowHandle():
            window.windowHandle().installEventFilter(self)
        window.status.showMessage(KEYS_IN_WORDS if is_on else "", 20_000)
        self._rest_focus()

    def escape(self) -> None:
        """Esc cancels the computation. In a presentation it leaves a control, and then the presentation."""
        if not self.is_presenting:
            self._window.runner.cancel()
        elif self._blank.isVisible():
            self._blank.hide()
        elif self._window.focusWidget() not in (None, self._window.stage):
            self._rest_focus()
        else:
            self.present(False)

    def _rest_focus(self) -> None:
        """Where the arrow keys go through the scenes, since some clickers send those."""
        if self.is_presenting:
            self._window.stage.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The mouse leaves no slider or plot with the focus, where it would take the clicker's arrows."""
        is_release = event.type() == QEvent.Type.MouseButtonRelease
        if is_release and isinstance(QApplication.focusWidget(), QAbstractSlider | PlotWidget):
            QTimer.singleShot(0, self, self._rest_focus)
        return False

    def _go_blank(self) -> None:
        self._blank.setGeometry(self._window.rect())
        self._blank.show()
        self._blank.raise_()

    def _press(self, act: Callable[[], object]) -> None:
        """Any key ends a blank screen, and does nothing else."""
        if self._blank.isVisible():
            self._blank.hide()
        else:
            act()

    def take_key(self, event: QKeyEvent) -> bool:
        """For a key that no control wanted."""
        if not self.is_presenting or event.modifiers() & (
            Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        ):
            return False
        acts: dict[tuple[int, ...], Callable[[], object]] = {
            (_Key.Key_Right, _Key.Key_Down, _Key.Key_Space): self.advance,
            (_Key.Key_Left, _Key.Key_Up, _Key.Key_Backspace): self.go_back,
            (_Key.Key_Return, _Key.Key_Enter): self._rest_focus,
            (_Key.Key_Home,): partial(self.show_scene, 0),
            (_Key.Key_End,): partial(self.show_scene, len(self._work.scenes) - 1),
            (_Key.Key_B, _Key.Key_Period): self._go_blank,
            (_Key.Key_D,): self.toggle_derivation,
            (_Key.Key_E,): self._window.form.focus_first_field,
            (_Key.Key_F,): self.fill_screen,
            (_Key.Key_H, _Key.Key_Question): partial(self._window.status.say, KEYS_IN_WORDS),
            (_Key.Key_P,): self._play,
            (_Key.Key_R,): partial(self.turn, 0),
            (_Key.Key_S,): partial(self._toggle, SIDE),
            (_Key.Key_V,): partial(self._toggle, VERDICT),
            tuple(range(_Key.Key_1, _Key.Key_9 + 1)): partial(self._switch_entry, event.key() - _Key.Key_1),
        }
        act = next((act for keys, act in acts.items() if event.key() in keys), None)
        if act:
            self._press(act)
        return act is not None
