"""Each site is baked once for each mount, and kept on disk."""

from actors.geometry import Point3
from twin.mesh_files import model_files
from twin.scenario.site import Site
from twin.world.panorama import Depth, Panorama
from twin.world.shelf import Arrays, Shelf, key_of

FORMAT = 4  # Raise it with any change to how a site looks or is stored.
BAKES = Shelf("bakes", 1_500_000_000, mapped=True)  # About twenty.
DEPTHS = Shelf("depths", 400_000_000)  # About a hundred of fast mode's, which hold depth alone.


def baked(site: Site, mount: Point3, *, depth_only: bool = False) -> Panorama:
    """The site as seen from a mount."""

    def layers() -> Arrays:
        from twin.world.baking.bake import bake  # A run on a cached site imports neither.
        from twin.world.baking.depth import bake_depth

        panorama = bake_depth(site, mount) if depth_only else bake(site, mount)
        return panorama.colour, *panorama.depth

    plan = site.model_dump_json(exclude={"model": True, "lamps": {"__all__": {"lumens", "hours"}}})
    key = key_of((FORMAT, plan, *map(float, mount)), model_files(site.model) if site.model else ())
    colour, *depth = (DEPTHS if depth_only else BAKES).get(key, layers)
    return Panorama(colour, Depth(*depth))
