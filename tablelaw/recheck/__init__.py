"""The paper's definitions, read literally, and a checker of certificates that is built on them.

It imports the standard library and nothing else. Read it beside the paper in this order:

    tables      Ω, and the parameters (section 1)
    exchange    states, weights, edges and kernels (sections 2, 4 and 6)
    softened    the softened weights, and the flow (sections 3 and 4)
    walks       the law of a walk, and of a first success
    dense       bins, and the dense sampler (section 5)
    unlisted    bounds on bins that are too many to list
    reals       intervals, for numbers too small to write out
    witnesses   best constants and resistances, from what a certificate supplies
    stages      how far each stage's law is from its target
    rebuilt     one instance, with all of those
    statements  what each verdict asserts
    confirm     a certificate against all of that
"""
