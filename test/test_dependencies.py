"""pyproject.toml and package.xml declare what the code imports, no more, and agree."""

import ast
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
PACKAGE = ElementTree.parse(ROOT / "package.xml").getroot()
EXTRAS = [each for extra in PROJECT["optional-dependencies"].values() for each in extra]
LIBRARIES = {each.name: each for each in map(Requirement, PROJECT["dependencies"] + EXTRAS)}

OURS = {"cartesian_hand", "cartesian_hand_ros"}
# Where a module is not called as the pip package that brings it.
PIP_NAMES = {
    "PIL": "pillow",
    "mujoco_warp": "mujoco-warp",
    "pydantic_core": "pydantic",
    "scservo_sdk": "ftservo-python-sdk",
    "serial": "pyserial",
    "warp": "warp-lang",
    "yaml": "pyyaml",
}
# Needed as programs, or by the generated interfaces.
NOT_IMPORTED = {"robot_state_publisher", "ros2launch", "rosidl_default_runtime", "xacro"}


def imported(*folders):
    """The packages of others that any line of these folders imports, as pip or ROS names them."""
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    modules = set()
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_text()))):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
    tops = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - OURS
    return {PIP_NAMES.get(top, top) for top in tops}


def ros_packages(*tags):
    names = {each.text for tag in tags for each in PACKAGE.iter(tag)}
    return {name for name in names if not name.startswith("python3-")}


def test_the_product_imports_exactly_what_is_declared():
    declared = LIBRARIES.keys() | ros_packages("depend", "exec_depend") - NOT_IMPORTED
    assert imported("cartesian_hand_ros", "launch") == declared


def test_tests_benchmarks_and_examples_import_only_what_is_declared():
    folders = ("test", "benchmarks", "examples", "portable")
    local = {*folders, *(file.stem for name in folders for file in (ROOT / name).glob("*.py"))}
    tools = {Requirement(each).name for each in PYPROJECT["dependency-groups"]["dev"]}
    declared = LIBRARIES.keys() | tools | ros_packages("depend", "exec_depend", "test_depend")
    assert imported(*folders) - local - declared == set()


def test_run_starts_on_the_standard_library_alone():
    assert imported("portable") == set()


def lower_bound(library):
    [bound] = [each.version for each in LIBRARIES[library].specifier if each.operator == ">="]
    return bound


def test_every_library_has_a_lower_bound_and_package_xml_gives_the_same():
    bounds = {library: lower_bound(library) for library in LIBRARIES}
    pip_names = {module.lower(): library for module, library in PIP_NAMES.items()}
    for key in PACKAGE.iter("exec_depend"):
        if key.text.startswith("python3-"):
            module = key.text.removeprefix("python3-")
            assert key.get("version_gte") == bounds[pip_names.get(module, module)]


def test_both_describe_the_same_release():
    assert PACKAGE.findtext("name").replace("_", "-") == PROJECT["name"]
    for field in ("version", "license", "description"):
        assert PACKAGE.findtext(field).rstrip(".") == PROJECT[field]
    assert [PACKAGE.find("license").get("file")] == PROJECT["license-files"]
    maintainers = [{"name": each.text, **each.attrib} for each in PACKAGE.iter("maintainer")]
    assert maintainers == PROJECT["maintainers"]
