# A tour of emodm that takes minutes on two cores. docs/config.md lists every key.
seeds: 5 # the fewest at which a rank-sum test can tell six methods apart

experiments:
  # Where the model matters: it learns from eight small portfolios, and then solves a large one.
  - name: portfolio
    train: {name: portfolio, instance: [0, 1, 2, 3, 4, 5, 6, 7]}
    test: {name: portfolio, instance: 201}
    dimensions: [60->500] # trained at 60 variables, tested at 500
    prompts: {teachers: guided} # the sampler's own runs
    evaluations: 300
    methods: [guided, {name: guided, model: false}, warm_nsga2, nsga2, random]

  - name: lsmop
    train: &lsmop-train {name: [lsmop1, lsmop2, lsmop3, lsmop4, lsmop9], n_obj: 3}
    test: {name: [lsmop5, lsmop8], n_obj: 3}
    dimensions: [500, 1000->500]
    prompts: {evaluations: 10000}
    methods:
      - guided # 800 evaluations, like every method that states no budget
      - paper # the number of generations in its prompts fixes its evaluations
      - nsga2
      - {name: nsga2, evaluations: 20000}
      - random
      - diagonal

  - name: lsmop-upward
    train: *lsmop-train
    test: {name: lsmop5, n_obj: 3}
    dimensions: [500->5000] # only the guided sampler can transfer upward
    prompts: {evaluations: 10000}
    methods: [guided, nsga2, random, diagonal]

  - name: lsmop-5000
    train: {name: [lsmop1, lsmop4], n_obj: 3}
    test: {name: lsmop5, n_obj: 3}
    dimensions: [5000]
    prompts: {evaluations: 5000}
    methods: [paper, nsga2, random, diagonal]

  - name: wfg
    train:
      - name: [zdt1, zdt2, zdt3, zdt6]
      - {name: [dtlz2, dtlz4, dtlz7], n_obj: 2}
    test: {name: [wfg4, wfg7], n_obj: 2, k: 1}
    dimensions: [30]
    prompts: {evaluations: 10000}
    methods: [guided, paper, nsga2, {name: nsga2, evaluations: 20000}, random, diagonal]
