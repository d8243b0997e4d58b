variables:
  x: {size: 3, range: [0, 1], unit: m}
  skin: {range: [0.1, 10], scale: log}
  ribs: {range: [2, 12], type: integer}
  material: {choices: [al, ti]}
  gauge: {choices: [2.5, 0.5, 1]}
  coated: {choices: [true, false]}
objectives:
  mass: {goal: minimize, unit: kg, plausible: [0, 500]}
  stiffness: {goal: maximize}
constraints:
  stress: {max: 250}
conditions: {load: 4200}
simulator:
  command: python3 -S simulator.py {input} {output}
  timeout: 60s
budget: {evaluations: 24, batch: 6}
seed: 1
