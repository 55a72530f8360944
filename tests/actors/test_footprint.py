import os
import subprocess
import sys

BUILD_A_NODE = """
import os, sys
import actors
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1" and "onnxruntime" not in sys.modules
import twin.field.node
from twin.assembly.node import node_software
from twin.scenario.scenario import Scenario
node_software(site := Scenario(), site.nodes[0], bytes(16))
print(*sys.modules)
"""


def test_a_default_node_loads_no_heavy_library_that_it_has_no_use_for_and_leaves_no_identifier(tmp_path):
    own = {key: value for key, value in os.environ.items() if key not in ("XDG_CACHE_HOME", "ORT_DISABLE_TELEMETRY")}
    loaded = subprocess.check_output([sys.executable, "-c", BUILD_A_NODE], env=own | {"HOME": str(tmp_path)}, text=True)
    heavy = {"scipy.special", "scipy.ndimage", "scipy.optimize", "scipy.linalg", "numba", "trimesh", "huggingface_hub"}
    assert "onnxruntime" in loaded.split()
    assert heavy.isdisjoint(loaded.split())
    assert list(tmp_path.iterdir()) == []
