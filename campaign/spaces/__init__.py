"""A search space as rows of numbers: drawing them, varying them, and weighing them."""
