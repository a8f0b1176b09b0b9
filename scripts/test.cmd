@python "%~dp0launch.py" test %*
