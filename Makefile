PYTHON ?= python3
BIN := .venv/bin
REQUEST ?= put every block but the red one in the green bowl
export REQUEST
ISOLATED := unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' sh

.PHONY: demo test lint install llama stacks

demo: install
	@$(BIN)/sayso run "$$REQUEST" --out runs/$$(date +%Y%m%d-%H%M%S)

test: install llama
	PATH="$$PATH:$(CURDIR)/.llama/bin" $(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The ROS 2, LeRobot and RealSense drivers, against their real stacks. It needs Linux, `ip` and micromamba, and 3 GB.
# ROS's discovery would multicast, so it gets a network of its own with only loopback.
stacks: .stacks/ros/installed .stacks/lerobot/installed
	$(ISOLATED) .stacks/ros/bin/python -m pytest tests/stacks/*.py

install: .venv/installed

.stacks/ros/installed: .venv/installed
	$(PYTHON) -m venv .stacks/ros
	.stacks/ros/bin/pip install --prefer-binary 'ros-rclpy[fastrtps]' ros-sensor-msgs ros-trajectory-msgs \
		ros-geometry-msgs ros-nav-msgs ros-std-msgs pyrealsense2
	.stacks/ros/bin/pip uninstall --yes numpy lark-parser
	$(BIN)/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> "$$(.stacks/ros/bin/python -c 'import site; print(site.getsitepackages()[0])')/project.pth"
	@touch $@

.stacks/lerobot/installed: pyproject.toml
	test -d .stacks/lerobot || micromamba create --yes --quiet --prefix ./.stacks/lerobot --channel conda-forge \
		python=3.12 'pytorch=*=cpu_generic*' 'pytorch<2.12' 'torchvision=*=cpu*' 'numpy<2.3' pip
	.stacks/lerobot/bin/pip install 'lerobot[feetech]==0.6.1' --requirement requirements-robot.txt
	.stacks/lerobot/bin/pip install --no-deps --editable .
	@touch $@

# One test talks to a real llama.cpp server. It is skipped if there is none, and no micromamba to install one.
llama:
	@command -v llama-server >/dev/null || test -x .llama/bin/llama-server || ! command -v micromamba >/dev/null \
		|| micromamba create --yes --quiet --prefix ./.llama --channel conda-forge 'llama.cpp=*=cpu*'

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[train,dev]"
	@touch $@
