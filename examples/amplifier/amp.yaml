variables:
  r_top: {range: [20e3, 200e3], scale: log, unit: ohm}
  r_bottom: {range: [5e3, 50e3], scale: log, unit: ohm}
  r_collector: {range: [500, 10e3], scale: log, unit: ohm}
  r_gain: {range: [5, 500], scale: log, unit: ohm}
  r_bias: {range: [200, 5e3], scale: log, unit: ohm}
objectives:
  gain: {goal: maximize, unit: dB}
  power: {goal: minimize, unit: mW}
constraints:
  cutoff: {min: 1e6, unit: Hz}
  headroom: {min: 2, unit: V}
conditions: {supply: 12, load: 20e-12}
simulator:
  templates: [amp.cir]
  command: ngspice -b amp.cir -o amp.log
  outputs:
    gain: {file: amp.log, after: "gain ="}
    power: {file: amp.log, after: "power ="}
    cutoff: {file: amp.log, after: "cutoff ="}
    headroom: {file: amp.log, pattern: '^headroom = (\S+)'}
  timeout: 30s
budget: {evaluations: 60}
