"""What leaves the lab with a formulation: batch cards, a data sheet, and mixing off ratio."""
