"""What a model says about rows: margins, suspects and the course of training."""
