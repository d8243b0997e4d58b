# A tour of emodm that takes minutes on two cores. docs/pipeline.md lists every key.
seeds: 5 # the fewest at which a rank-sum test can tell six methods apart

experiments:
  - name: lsmop
    train: &lsmop-train {name: [lsmop1, lsmop2, lsmop3, lsmop4, lsmop9], n_obj: 3}
    test: {name: [lsmop5, lsmop8], n_obj: 3}
    dimensions: [500, 1000->500] # trained at 1000 variables, tested at 500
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
    methods: [guided, paper, nsga2, random, diagonal]

  - name: wfg
    train:
      - name: [zdt1, zdt2, zdt3, zdt6]
      - {name: [dtlz2, dtlz4, dtlz7], n_obj: 2}
    test: {name: [wfg4, wfg7], n_obj: 2, k: 1}
    dimensions: [30]
    prompts: {evaluations: 10000}
    methods: &all [guided, paper, nsga2, {name: nsga2, evaluations: 20000}, random, diagonal]

  - name: servo
    train: {name: servo, instance: [0, 1, 2, 3]}
    test: {name: servo, instance: 100}
    dimensions: [100]
    prompts: {evaluations: 10000}
    methods: *all
