"""What linear theory predicts: exact on a quadratic, local elsewhere."""
