variables:
  power: {size: 24, range: [-1, 1], unit: MW, given: [price]}
input_constraints: ["sum(power) == 0"]
objectives:
  cost: {goal: minimize, unit: EUR}
  wear: {goal: minimize}
constraints:
  swing: {max: 6, unit: MWh}
conditions:
  price: {file: prices.csv, column: eur}
  loss: 0.1
simulator:
  python: schedule:simulate
budget: {evaluations: 60, batch: 20}
