"""What changed between one person's visits."""

import json
import os
from pathlib import Path
from typing import Any

from . import _core, _options
from ._errors import InputError
from ._result import Result
from ._settings import Settings
from ._work import Work


class Change:
    """What change() found. A pickled copy has all of its figures and arrays, but cannot be saved."""

    def __init__(self, joint: _core.JointAnalysis, visits: list[Result], settings: Settings) -> None:
        self._joint: _core.JointAnalysis | None = joint
        self._steps = [step for step in settings.steps if step[0] == "apply"]
        self.visits = visits
        """Each visit's segmentation."""
        self.stats: dict[str, Any] = json.loads(joint.statistics())
        """The content of PREFIX_change.json."""
        self.lesion_changes = [joint.lesion_changes(number) for number in range(len(visits))]
        """For each visit, on its grid: 1 new, 2 enlarged, 3 shrunk or 4 gone since the one before. The first's is None."""

    @property
    def change_percent(self) -> dict[str, float | None]:
        """From the first visit to the last, by name: "parenchyma", "GM", "WM", "ventricles" and each structure.

        With save="parcels" or "thickness" it also has each lobe and cortical region.
        """
        return self.stats["visits"][-1]["change_percent"]

    @property
    def uncertainty_percent(self) -> dict[str, float | None]:
        """Half of each one's 95% interval."""
        return self.stats["visits"][-1]["uncertainty_percent"]

    @property
    def thickness_change_percent(self) -> dict[str, float | None]:
        """With save="thickness": from the first visit to the last, by the names of Result.thickness_mm.

        Each is None if the thickness is withheld at either of those visits.
        """
        return self.stats["visits"][-1].get("thickness_change_percent", {})

    @property
    def thickness_uncertainty_percent(self) -> dict[str, float | None]:
        """Half of each one's 95% interval."""
        return self.stats["visits"][-1].get("thickness_uncertainty_percent", {})

    @property
    def verdict(self) -> str:
        """One of "pass", "check" and "fail". stats["reasons"] says why."""
        return self.stats["verdict"]

    @_options.documented("output")
    def save(self, prefix: str | os.PathLike[str], **options: Any) -> list[Path]:
        """Writes the files of `mixel change`, and returns their paths. The options are as for Result.save()."""
        _options.check_names(options, ["output"])
        if (joint := self._joint) is None:
            raise InputError("A change that was pickled cannot be saved. Save it where it is measured.", "bad_result")
        settings, work = Settings(self._steps), Work()
        _options.apply(settings, options)
        return [path for path in work.run(lambda: joint.save(settings, prefix, work.cancel)) if path.exists()]

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_joint": None}

    def __repr__(self) -> str:
        change, uncertainty = self.change_percent["parenchyma"], self.uncertainty_percent["parenchyma"]
        figure = "not measured" if change is None else f"{change:+.2f} ± {uncertainty:.2f}%"
        return f"<mixel.Change over {len(self.visits)} visits: parenchyma {figure}; verdict {self.verdict}>"
