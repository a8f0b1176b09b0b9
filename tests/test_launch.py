"""The choices that scripts/run makes, with a made-up nvidia-smi and no real installs."""

import os
import subprocess
import sys

import pytest

import launch

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The made-up nvidia-smi is a shell script")


@pytest.fixture
def driver(tmp_path, monkeypatch):
    """Starts with no nvidia-smi on PATH; call it to put one there."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def fit(banner, cards="8.6"):
        program = tmp_path / "nvidia-smi"
        program.write_text(f"#!/bin/sh\n[ $# = 0 ] && echo '{banner}' || echo '{cards}'\n")
        program.chmod(0o755)

    return fit


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The last word of each command that would have run."""
    words = []
    monkeypatch.setattr(launch, "VENV", tmp_path)
    monkeypatch.setattr(launch, "call", lambda *command: words.append(command[-1]))
    return words


@pytest.mark.parametrize(
    ("banner", "cards", "expected"),
    [
        ("| NVIDIA-SMI 550.54  Driver Version: 550.54  CUDA Version: 12.4 |", "8.6", [".[gpu]"]),
        ("| NVIDIA-SMI 580.65  Driver Version: 580.65  CUDA Version: 13.0 |", "12.0", [".[gpu13]"]),
        ("| NVIDIA-SMI 610.43  KMD Version: 610.43  CUDA UMD Version: 13.3 |", "9.0", [".[gpu13]"]),
        (
            "| NVIDIA-SMI 580.65  Driver Version: 580.65  CUDA Version: 13.0 |",
            "8.6\n6.1",
            [".[gpu]"],
        ),
        ("| NVIDIA-SMI 470.25  Driver Version: 470.25  CUDA Version: 11.4 |", "7.5", []),
        ("NVIDIA-SMI has failed because it could not communicate with the driver.", "", []),
    ],
)
def test_cupy_follows_the_driver_and_the_oldest_card(driver, installs, banner, cards, expected):
    driver(banner, cards)
    launch.install_cupy()
    assert installs == expected


def test_no_driver_means_no_cupy(driver, installs):
    launch.install_cupy()
    assert installs == []


def test_cupy_is_installed_once_even_if_the_driver_is_upgraded(driver, installs):
    for version in ("12.4", "12.4", "13.0"):
        driver(f"CUDA Version: {version}")
        launch.install_cupy()
    assert installs == [".[gpu]"]


def test_a_failed_cupy_install_does_not_stop_the_start(driver, installs, monkeypatch, capsys):
    def fail(*command):
        raise subprocess.CalledProcessError(1, command)

    driver("CUDA Version: 12.4")
    monkeypatch.setattr(launch, "call", fail)
    launch.install_cupy()
    assert "CuPy could not be installed" in capsys.readouterr().err
    assert not launch.stamp("gpu").exists()


def test_changed_pins_are_installed_again(installs, tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "ROOT", tmp_path)
    (tmp_path / "pyproject.toml").touch()
    for pins in ("numpy==2.0", "numpy==2.0", "numpy==2.1"):
        (tmp_path / "constraints.txt").write_text(pins)
        launch.install("dev", pins)
    assert installs == ["numpy==2.0", "numpy==2.1"]


def test_only_the_missing_browsers_are_installed(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(launch, "apt_install", lambda *packages: asked.append(set(packages)))
    for program in "Xvfb", "firefox-esr", "WebKitWebDriver":
        (tmp_path / program).touch(0o755)
        launch.install_other_browsers()
    webgl = {"libegl1", "libgl1-mesa-dri"}
    assert asked == [{"firefox-esr", "webkit2gtk-driver", *webgl}, {"webkit2gtk-driver", *webgl}]


def test_an_old_python_is_told_which_one_it_needs(installs, tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "BIN", tmp_path / "bin")
    monkeypatch.setattr(sys, "version_info", (3, 10, 13))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer"):
        launch.create_venv()
    assert installs == []
