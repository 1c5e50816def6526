"""Differential scanning calorimetry: glass transitions and cure exotherms."""
