"""The search for slices where the model fails."""

from report_gen.declarations.kinds import (
    Check,
    Message,
)

WEAK_SPOT = "weak-spot"

# Slices are drawn anew each month, so a finding cannot be followed.
CHECKS = {
    WEAK_SPOT: Check(
        Message("Hidden weak spot"), "auc", "weak_spots", "fault", family="fine", followed=False
    ),
}
