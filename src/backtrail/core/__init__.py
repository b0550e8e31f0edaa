"""What every puzzle needs, and what knows no puzzle: errors, budgets, tiers and words."""
