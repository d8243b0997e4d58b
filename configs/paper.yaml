# The EmoDM paper at full size, then what it leaves out: the guided sampler, the blind controls,
# transfer upward and the twins. Figure 3 is the fronts of table1-*, and Figure 4 the profiles of
# table2. To store less, raise the stride under `&long`. benchmarks/reproduction runs it scaled down.
seeds: 30
scored: population # as in the paper

ranking:
  reference: paper

experiments:
  - name: table1-wfg
    train: &wfg-train
      - name: [zdt1, zdt2, zdt3, zdt4, zdt6]
      - {name: zdt5, n_var: 35} # it has no form of 30 bits
      - {name: [dtlz1, dtlz2, dtlz3, dtlz4, dtlz5, dtlz6, dtlz7], n_obj: 2}
    test:
      - {name: wfg1, n_obj: 2, k: 1}
      - {name: [wfg2, wfg3], n_obj: 2, k: 1, n_var: 31} # they need an even n_var - k
      - {name: [wfg4, wfg5, wfg6, wfg7, wfg8, wfg9], n_obj: 2, k: 1}
    dimensions: [30]
    methods:
      - paper # the default prompts have 200 generations
      - &nsga2 {name: nsga2, evaluations: 20000}
      - &moead {name: moead, evaluations: 20000}
      - &smsemoa {name: smsemoa, evaluations: 20000}
      - guided
      - nsga2
      - random
      - diagonal

  - name: table1-lsmop
    train: &train {name: [lsmop1, lsmop2, lsmop3, lsmop4, lsmop9], n_obj: 3}
    test: &test {name: [lsmop5, lsmop6, lsmop7, lsmop8], n_obj: 3}
    dimensions: [200]
    methods:
      - &paper {name: paper, prompts: &long {evaluations: 200000, stride: 1}} # T = 2000
      - *nsga2
      - *moead
      - *smsemoa
      - guided
      - nsga2
      - random
      - diagonal

  - name: table2
    train: *train
    test: *test
    dimensions: [500, 1000, 3000, 5000]
    methods:
      - *paper
      - {name: paper, prompts: *long, variant: A}
      - {name: paper, prompts: *long, variant: M}
      - {name: paper, prompts: *long, variant: T}
      - {name: nsga2, evaluations: &large 200000}
      - {name: moead, evaluations: *large}
      - {name: smsemoa, evaluations: *large}
      - {name: ansga2, evaluations: *large}
      - guided
      - nsga2
      - random
      - diagonal

  - name: table3
    train: *train
    test: *test
    dimensions: [500, 1000->500, 3000, 5000->3000]
    methods: &samplers [*paper, guided, nsga2, random, diagonal]

  - name: table4
    train: *train
    test: *test
    dimensions: [5000]
    methods:
      - *paper
      - {name: paper, prompts: *long, settings: {xi: 1}, label: paper/xi=1}
      - {name: paper, prompts: *long, settings: {xi: T/10}, label: paper/xi=T/10}
      - {name: paper, prompts: *long, settings: {xi: T}, label: paper/xi=T}
      - guided
      - random
      - diagonal

  - name: upward
    train: *train
    test: *test
    dimensions: [200->1000, 500->5000]
    methods: [guided, {name: guided, model: false}, nsga2, random, diagonal]

  - name: mirrored
    train: {<<: *train, twin: mirrored}
    test: {<<: *test, twin: mirrored}
    dimensions: [500]
    methods: &on-twins
      - *paper
      - guided
      - {name: nsga2, evaluations: *large}
      - {name: ansga2, evaluations: *large}
      - nsga2
      - random
      - diagonal

  - name: scrambled
    train: {<<: *train, twin: scrambled}
    test: {<<: *test, twin: scrambled}
    dimensions: [500]
    methods: *on-twins

  - name: wfg-scrambled
    train: *wfg-train
    test: {name: [wfg1, wfg4, wfg5, wfg6, wfg7, wfg8, wfg9], n_obj: 2, k: 1, twin: scrambled}
    dimensions: [30]
    methods: [paper, guided, *nsga2, nsga2, random, diagonal]
