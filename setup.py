"""Build the package from the metadata in settings.ini."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_namespace_packages, setup

settings = ConfigParser()
settings.read("settings.ini", encoding="utf-8")
package = settings["package"]

setup(
    version=package["version"],
    description=package["description"],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    keywords=package["keywords"].split(),
    author=package["author"],
    license=package["license"],
    python_requires=f">={package['min_python']}",
    install_requires=package["requirements"].strip().splitlines(),
    extras_require={name: needs.strip().splitlines() for name, needs in settings["extras"].items()},
    packages=find_namespace_packages(include=["clusteralign", "clusteralign.*"]),
    include_package_data=True,
    entry_points={
        "console_scripts": package["console_scripts"].split(),
        "nbdev": ["clusteralign=clusteralign._modidx:d"],
    },
)
