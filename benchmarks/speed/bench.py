"""What a case works with: inputs, a meter, and the bakes of the site."""

import shutil

from actors.disk_cache import cache_folder
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.meter import Meter
from benchmarks.speed.sites import Size


class Bench(Inputs, Meter):
    def __init__(self, seed, folder, profile):
        Inputs.__init__(self, seed, folder / "inputs")
        Meter.__init__(self, folder, profile)
        self.baked = 0

    def bake(self, nodes):
        """Runs so many masts for a second, unless that has been done. Every kind of site has the same bakes."""
        if self.baked < nodes:
            self.baked = nodes
            self.command("run", self.site(Size(duration=1, nodes=nodes)), "--json")

    def forget_bakes(self):
        shutil.rmtree(cache_folder("bakes"), ignore_errors=True)
        self.baked = 0
