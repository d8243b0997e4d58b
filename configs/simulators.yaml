# Eight problems on real simulators, with no history. It needs the `simulators` and `botorch`
# extras, and ngspice's shared library.
seeds: 5

experiments:
  - name: small
    test: &small
      name: [airfoil, opamp, powerflow, water, windfarm, truss, plate, rover]
      instance: &instances [0, 1] # these have best-known fronts
    evaluations: 200
    methods:
      - {name: guided, batch: 10}
      - {name: trust_region, population: 10}
      - {name: nsga2, population: 20}
      - random

  - name: few
    test: *small
    evaluations: 100
    methods:
      - {name: guided, batch: 5}
      - {name: qlognehvi, population: 5}
      - {name: trust_region, population: 5}
      - random

  - name: large
    test:
      name: [powerflow, water, windfarm, truss, plate, rover]
      size: large
      instance: *instances
    evaluations: 800
    methods: [guided, trust_region, nsga2, random]
