"""Hand one message to the machine's own `sendmail`."""

import email.policy
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from email.message import EmailMessage
from typing import NamedTuple

from report_gen.errors import MailError, first_line
from report_gen.settings import Mail

USUAL_FOLDERS = ("/usr/sbin", "/usr/lib")  # which cron's PATH lacks


class Session(NamedTuple):
    program: str
    sender: str
    timeout: float

    def send(self, message: EmailMessage, recipients: Sequence[str]) -> dict[str, str]:
        """Queues the message for all, or fails. So it never returns a refused recipient."""
        policy = email.policy.default.clone(utf8=not "".join([self.sender, *recipients]).isascii())
        # -i: a line with one dot does not end the message. --: no address is taken for an option.
        command = [self.program, "-i", "-f", self.sender, "--", *recipients]
        content = message.as_bytes(policy=policy)
        try:
            done = subprocess.run(command, input=content, capture_output=True, timeout=self.timeout)
        except subprocess.TimeoutExpired:
            raise MailError(f"{self.program} did not finish in {self.timeout:g} s.") from None
        except OSError as error:
            raise MailError(f"{self.program} cannot be run: {error.strerror}.") from None
        if done.returncode:
            said = (done.stderr or done.stdout).decode(errors="replace") or "it gave no reason"
            raise MailError(f"{self.program} exited with {done.returncode}: {first_line(said)}")
        return {}


@contextmanager
def connected(mail: Mail, sender: str) -> Iterator[Session]:
    program = shutil.which("sendmail", path=os.pathsep.join([*os.get_exec_path(), *USUAL_FOLDERS]))
    if program is None:
        raise MailError(
            "This machine has no sendmail. Install a mail agent that provides it, such as "
            "Postfix or msmtp-mta, or name a server with host."
        )
    yield Session(program, sender, mail.timeout)
