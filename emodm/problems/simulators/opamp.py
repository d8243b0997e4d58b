"""A two-stage Miller op-amp: power against bandwidth against gain, stable and well biased.

ngspice finds the operating point and the open-loop response. The transistors are BSIM3's defaults
with round figures for 180 nm, and no foundry's.
"""

import numpy as np

from emodm.arrays import Array
from emodm.problems.simulators import ngspice
from emodm.problems.simulators.simulated import Simulated

LOWER, UPPER = [1, 0.18] * 5 + [0.1, 50, 1], [200, 2] * 5 + [10, 2e4, 100]
"""Width and length in µm of the pair, mirror, tail, driver and sink; then pF, ohm and µA."""

PHASE_MARGIN, GAIN_DB, OFFSET_VOLTS = 60, 50, 5e-3

CARD = (
    "level=8 version=3.3.0 tox=4n nch=3e17 k1=0.55 k2=0 dvt0=0.5 pclm=1 "
    "pdiblc1=0.05 pdiblc2=0.003 cj=1m cjsw=0.2n"
)
NETLIST = """op-amp
.model n nmos vth0=0.45 u0=300 {card}
.model p pmos vth0=-0.45 u0=100 {card}
.temp {celsius}
vdd vdd 0 {supply}
vin plus 0 dc {common} ac 1
cl out 0 {load_pf}p
m1 a minus tail 0 n {0}
m2 b plus tail 0 n {0}
m3 a a vdd vdd p {1}
m4 b a vdd vdd p {1}
m5 tail bias 0 0 n {2}
m6 out b vdd vdd p {3}
m7 out bias 0 0 n {4}
m8 bias bias 0 0 n {5}
cc b z {6}p
rz z out {7}
ib vdd bias {8}u
lf out minus 1e9
cf minus 0 1
.end"""


class OpAmp(Simulated):
    """x: log10 of the sizes. F: log10 mW, -log10 MHz, -dB. G: phase margin, gain, 1 MHz, offset."""

    def __init__(self, instance: int = 0) -> None:
        super().__init__(n_var=13, n_obj=3, n_ieq_constr=4, xl=np.log10(LOWER), xu=np.log10(UPPER))
        draw = np.random.default_rng([10, instance]).uniform
        self.conditions = {
            "load_pf": 10 ** draw(0, 1.5),
            "supply": draw(1.4, 2.0),
            "common": draw(0.7, 1.0),
            "celsius": draw(-20, 110),
        }

    def analyse(self, x: Array) -> list[float] | None:
        bias_diode = 5.0, 10 ** x[5]  # It has the tail's length.
        devices = [
            f"w={w}u l={n}u ad={w / 2}p as={w / 2}p pd={2 * w + 1}u ps={2 * w + 1}u"
            for w, n in (*10 ** x[:10].reshape(5, 2), bias_diode)
        ]
        try:
            with ngspice.circuit(
                NETLIST.format(*devices, *10 ** x[10:], card=CARD, **self.conditions)
            ):
                ngspice.run("op")
                power = -1e3 * self.conditions["supply"] * ngspice.read("vdd#branch")[0]
                offset = abs(ngspice.read("out")[0] - self.conditions["common"])
                ngspice.run("ac dec 10 1 100g")
                response, hertz = ngspice.read("out"), ngspice.read("frequency").real
        except (ValueError, IndexError):
            return None
        decade, db = np.log10(hertz) - 6, 20 * np.log10(abs(response))
        unity = np.interp(0, np.maximum.accumulate(db[::-1]), decade[::-1])  # the last crossing
        margin = 180 + np.interp(unity, decade, np.degrees(np.unwrap(np.angle(response))))
        limits = 1 - margin / PHASE_MARGIN, 1 - db[0] / GAIN_DB, -unity, offset / OFFSET_VOLTS - 1
        return [np.log10(power), -unity, -db[0], *limits]
