"""Gaussian process regression, made for hundreds of variables.

`kernel` says what the covariance sees of a design, `likelihood` fits its hyperparameters, `warp`
transforms the outputs, and `process` puts them together as a posterior. `sparse` and `folds` serve
many outputs that share one kernel.

Sizes

    n  rows        d  variables    k  outputs
    p  features    t  linear terms of the kernel    s  noise profiles
    h  hyperparameters, p + 1 + t + s

Symbols

    U      [n, d]  designs on the unit cube
    P      [n, p]  their features
    f, y   [k, n]  an output's values, and the same warped
    w      [p]     inverse squared length scales of the features
    w_0            the same for the distance between whole designs
    a      [t]     variances of the linear terms
    b      [s]     variances of the noise
    theta  [h]     the logarithms of w, w_0, a and b, in that order
    alpha  [n]     the kernel matrix's inverse times the standardised y

The kernel, for designs u, v with features p, q, is

    (1 + sum_i w_i (p_i - q_i)^2 + w_0 mean((u - v)^2))^(-1/2) + sum_t a_t T_t + diag(sum_s b_s N_s)

The first term is the rational quadratic kernel with its shape parameter at 1/2. Each T_t is the
Gram matrix of a group of basis functions, and each N_s a fixed profile over the rows. A constant
mean and the overall scale have closed forms, and are no part of theta.
"""
