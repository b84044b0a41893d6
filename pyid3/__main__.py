from pyid3.apps.cli import main

main(prog_name="pyid3")
