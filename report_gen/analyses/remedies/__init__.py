"""What would mend it? Each remedy is fitted on some cases and priced on the others."""
