"""What would mend it? Each remedy is fitted on some cases and priced on the others.

`folds` and `choosing` know no kind of outcome. The other modules are for yes/no.
"""
