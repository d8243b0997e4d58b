# The ranking paper's study: six algorithms, 13 problems, 25,000 evaluations, 30 runs. Beside them
# stand the guided sampler, with no history, and the blind controls, at 800 evaluations.
seeds: 30
scored: population # as in the paper

ranking:
  weights: {gd: 1, igd: 1, hypervolume: 1, spacing: 1, mpfe: 1} # the paper's five
  scaled: false # the paper's criteria are in the objectives' own units

experiments:
  - name: ranking
    test: &problems
      - {name: [zdt1, zdt2, zdt3], n_var: 30}
      - {name: zdt6, n_var: 10}
      # jMetal's sizes, since the paper's own were not at hand
      - {name: [wfg1, wfg2, wfg3, wfg4, wfg5, wfg6, wfg7, wfg8, wfg9], n_var: 6, n_obj: 2, k: 2}
    evaluations: 25000
    methods: [nsga2, paes, spea2, moead, omopso, smpso] # omopso is the paper's MOPSO

  # A rank depends on who else is ranked, so the newcomers get a table of their own. The six
  # algorithms' runs are shared.
  - name: beside-emodm
    test: *problems
    evaluations: 25000
    methods:
      - nsga2
      - paes
      - spea2
      - moead
      - omopso
      - smpso
      - {name: guided, evaluations: 800}
      - {name: random, evaluations: 800}
      - {name: diagonal, evaluations: 800}
