"""Several spaces' distances as one, re-ranked by diffusion."""
