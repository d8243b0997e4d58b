# Every rule at toy size, to check an installation. Its scores say nothing about the methods.
seeds: 2

training:
  prior: {steps: 100}

experiments:
  - name: smoke
    train: {name: [lsmop1, lsmop2], n_obj: 3}
    test: {name: lsmop5, n_obj: 3}
    dimensions: [1000->500]
    prompts: {evaluations: 1000}
    methods:
      - {name: guided, evaluations: 200, prompts: {teachers: guided, evaluations: 40, population: 20}}
      - paper
      - nsga2
      - diagonal
