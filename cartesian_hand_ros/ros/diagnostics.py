"""The health of the servos and of the control loop, as REP 107 diagnostics."""

from time import monotonic

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from ..config import JOINTS
from ..guard import Guard
from ..hardware import registers as reg
from ..hardware.protection import WARM_C
from ..hardware.serial_hand import SerialHand
from ..hardware.servo import Servo

LATE = 1.5  # periods from one tick to the next
MANY_LATE = 0.1
STOPPED = "stopped; call hand/resume"


class Health:
    """Totals count from the start. Everything else is since the last report."""

    def __init__(self, hand: SerialHand, name: str) -> None:
        self._hand, self._name = hand, name
        self._ticked_at: float | None = None
        self._gaps: list[float] = []
        self._ticks = self._late = 0
        self._missed = dict.fromkeys(hand.config.servo_ids, 0)

    def tick(self) -> None:
        now = monotonic()
        if self._ticked_at is not None:
            self._gaps.append(now - self._ticked_at)
        self._ticked_at = now

    def report(self, stopped: bool) -> list[DiagnosticStatus]:
        return [self._whole(stopped), self._loop(), *map(self._servo, self._hand.servos)]

    def _whole(self, stopped: bool) -> DiagnosticStatus:
        hand, reading = self._hand, self._hand.read()
        warning = "" if reading.zeroed else "no trusted zero; run the task zero"
        warning = STOPPED if stopped else warning
        values = {"port": hand.config.port, "connected": hand.connected, "zeroed": reading.zeroed}
        return self._status("hand", reading.faults.get(0, ""), warning, values)

    def _loop(self) -> DiagnosticStatus:
        gaps, self._gaps = self._gaps, []
        late = sum(gap * self._hand.config.control_hz > LATE for gap in gaps)
        self._ticks += len(gaps)
        self._late += late
        warning = f"{late} of {len(gaps)} ticks were late" if late > MANY_LATE * len(gaps) else ""
        values = {
            "rate_hz": round(len(gaps) / sum(gaps), 1) if gaps else 0.0,
            "longest_gap_s": round(max(gaps, default=0.0), 4),
            "ticks": self._ticks,
            "late_ticks": self._late,
        }
        return self._status("control loop", "", warning, values)

    def _servo(self, servo: Servo) -> DiagnosticStatus:
        missed, self._missed[servo.id] = servo.missed - self._missed[servo.id], servo.missed
        values: dict[str, object] = {"id": servo.id, "missed_replies": servo.missed}
        if servo.lost or not self._hand.connected:
            status = self._status(JOINTS[servo.dof], f"{servo} does not answer", "", values)
            status.level = DiagnosticStatus.STALE
            return status
        values |= {
            "temperature_c": servo.degrees,
            "voltage_v": servo.memory.volts,
            "current": servo.memory.get(reg.CURRENT),
            "faults": servo.alarms.names(),
        }
        warnings = (
            f"effort lowered to {servo.lowered_to:.2f} to protect it" if servo.lowered_to else "",
            f"warm, at {servo.degrees} C" if servo.headroom_c < WARM_C else "",
            f"missed {missed} replies" if missed else "",
        )
        error = servo.complaint(powered=False)
        return self._status(JOINTS[servo.dof], error, "; ".join(filter(None, warnings)), values)

    def _status(self, part: str, error: str, warning: str, values: dict) -> DiagnosticStatus:
        return _status(f"{self._name}: {part}", self._hand.config.name, error, warning, values)


def simulated_health(name: str, guard: Guard) -> DiagnosticStatus:
    hand, fault = guard.hand, guard.state.reading.faults.get(0, "")
    warning = STOPPED if guard.stopped else ""
    return _status(f"{name}: hand", hand.config.name, fault, warning, {"backend": hand.backend})


def _status(name: str, hand: str, error: str, warning: str, values: dict) -> DiagnosticStatus:
    level = DiagnosticStatus.WARN if warning else DiagnosticStatus.OK
    return DiagnosticStatus(
        level=DiagnosticStatus.ERROR if error else level,
        name=name,
        message=error or warning or "OK",
        hardware_id=hand,
        values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
    )
