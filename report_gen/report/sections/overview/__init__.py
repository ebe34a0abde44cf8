"""How well does the model work as a whole? The opening of page one."""
