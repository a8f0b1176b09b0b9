@python "%~dp0launch.py" run %*
