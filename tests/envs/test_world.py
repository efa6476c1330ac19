import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from sayso import BadInput, Simulation
from sayso.envs.world import read_world

CLEAN = 'layout = "tabletop"\n[[objects]]\nid = "a"\nshape = "block"\ncolor = "red"\nposition = [0.45, 0.1]\n'


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('"block"', '"blok"', ["'blok'", "did you mean 'block'", "bowl"]),
        ('"red"', '"rde"', ["'rde'", "orange"]),
        ('"red"', "[255, 0, 0]", ["255", "0 to 1"]),
        ("color", "colour", ["'colour'", "did you mean 'color'", "position"]),
        ("layout", "lyout", ["'lyout'", "objects"]),
        ('"tabletop"', '"kitchen"', ["'kitchen'", "tabletop"]),
        ("0.45", "nan", ["position", "nan"]),
        ("0.45", "45", ["45", "off the table"]),
        ("[0.45, 0.1]", "[0, 0]", ["robot stands"]),
        ("[0.45, 0.1]", "[0.45]", ["[0.45]", "[x, y]"]),
        ("[0.45, 0.1]", "[0.45, 0.1]\nmass = -1", ["mass", "-1"]),
        ("[0.45, 0.1]", "[0.45, 0.1]\nyaw = inf", ["yaw", "inf"]),
        ("position = [0.45, 0.1]", "", ["position", "missing"]),
        ('shape = "block"', "", ["a mesh or a shape"]),
        ('shape = "block"', 'mesh = "gone.obj"', ["gone.obj"]),
        ('shape = "block"', "shape = block", ["line 4"]),
        ("layout", "version = 2\nlayout", ["version 1, not 2"]),
        ("[[objects]]", "[objects]", ["[[objects]]"]),
        ("0.1]\n", "0.1]\n" + CLEAN.split("\n", 1)[1], ["two objects", "'a'"]),
    ],
)
def test_a_fault_is_named_in_one_line(tmp_path, old, new, named):
    (path := tmp_path / "world.toml").write_text(CLEAN.replace(old, new))
    with pytest.raises(BadInput) as caught:
        read_world(path)
    assert all(words in str(caught.value) for words in named), caught.value
    assert "\n" not in str(caught.value)


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    (clean := tmp_path / "clean.toml").write_text(CLEAN)
    (saved := tmp_path / "é saved.toml").write_bytes(
        CLEAN.replace("\n", "\r\n").replace("red", "Red").encode("utf-8-sig")
    )
    assert read_world(saved) == read_world(clean)


@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.text('[]{}=",.\n#-01aeinf ', max_size=8))
def test_any_edit_gives_a_world_or_a_message(tmp_path_factory, at, dropped, typed):
    (path := tmp_path_factory.mktemp("edit") / "world.toml").write_text(CLEAN[:at] + typed + CLEAN[at + dropped :])
    try:
        assert read_world(path).layout == "tabletop"
    except BadInput as error:
        assert str(path) in str(error)


def world_with_mesh(folder, name, extra=""):
    (folder / "world.toml").write_text(f'[[objects]]\nid = "a"\nmesh = "{name}"\nposition = [0.5, 0.1]\n{extra}')
    return folder / "world.toml"


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb"])
def test_a_mesh_rests_on_the_table_with_its_centre_where_asked(tmp_path, suffix):
    trimesh.creation.box((0.04, 0.06, 0.08)).apply_translation((1, 2, 3)).export(tmp_path / f"box.{suffix}")
    with Simulation(world_with_mesh(tmp_path, f"box.{suffix}")) as sim:
        assert np.allclose(sim.object_positions()["a"], (0.5, 0.1, 0.04), atol=0.001)


def test_a_mesh_in_millimetres_says_how_to_scale_it(tmp_path):
    trimesh.creation.box((40, 80, 60)).export(tmp_path / "box.stl")
    with pytest.raises(BadInput, match=r"scale = 0\.001"):
        read_world(world_with_mesh(tmp_path, "box.stl"))
    with Simulation(world_with_mesh(tmp_path, "box.stl", 'scale = 0.001\nup = "y"')) as sim:
        assert sim.object_positions()["a"][2] == pytest.approx(0.04, abs=0.001)


@pytest.mark.parametrize(
    "content", [b"", b"\x00\xff" * 50, b"v 0 0 0\nf 1 2 3\n", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"]
)
def test_a_broken_mesh_is_named(tmp_path, content):
    (tmp_path / "bad.obj").write_bytes(content)
    with pytest.raises(BadInput, match=r"bad\.obj"):
        read_world(world_with_mesh(tmp_path, "bad.obj"))


def test_a_missing_texture_is_named_rather_than_left_grey(tmp_path):
    (tmp_path / "box.obj").write_text(
        "mtllib box.mtl\nusemtl a\n" + trimesh.creation.box([0.04] * 3).export(file_type="obj")
    )
    (tmp_path / "box.mtl").write_text("newmtl a\nmap_Kd label.png\n")
    with pytest.raises(BadInput, match=r"label\.png"):
        read_world(world_with_mesh(tmp_path, "box.obj"))
