"""The paper's objects: parameters, states, edges and bins."""
