"""How given labels go wrong: which class is mistaken for which, and how careful each labeller is."""
